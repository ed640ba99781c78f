#include "core/io/text.h"

#include "tests/support/reader_test_support.h"

namespace anyview {
namespace {

using testing::ElementsAre;

TEST(TextTest, ByteOrderMarkOverridesEncoding) {
  std::string storage;
  EXPECT_EQ(DecodeText("\xef\xbb\xbfß", "windows-1252", storage).value(), "ß");
  EXPECT_EQ(DecodeText({"\xff\xfe\xdf\0", 4}, "", storage).value(), "ß");
  EXPECT_EQ(DecodeText("\xdf", "windows-1252", storage).value(), "ß");
}

TEST(TextTest, RejectsUnknownEncodingAndInvalidBytes) {
  std::string storage;
  EXPECT_THAT(DecodeText("a", "no-such-encoding", storage), FailsWithReason(reason::kBadEncoding));
  EXPECT_THAT(DecodeText("ab\xff", "UTF-8", storage), FailsWithMessage("offset 2"));
  EXPECT_FALSE(IsUtf8("\xdf"));
  EXPECT_TRUE(IsUtf8("ß"));
}

TEST(TextTest, NormalizesAndFoldsUnicode) {
  EXPECT_EQ(NormalizeUnicode("e\u0301"), "\u00e9");
  EXPECT_EQ(NormalizeUnicode("\u00e9", UnicodeForm::kDecomposed), "e\u0301");
  EXPECT_EQ(FoldCase("VE\u0301LO"), "v\u00e9lo");
}

TEST(TextTest, ReadsEveryLineTerminator) {
  for (const char* text : {"a\n# b\nc # d\n", "a\r\n# b\r\nc # d", "a\r# b\rc # d\r"}) {
    LineReader lines(text);
    EXPECT_EQ(lines.ReadLine(), "a");
    EXPECT_EQ(lines.ReadContentLine(), "c");
    EXPECT_EQ(lines.line_number(), 3U);
    EXPECT_EQ(lines.ReadLine(), std::nullopt);
  }
}

TEST(TextTest, SplitsQuotedFields) {
  std::vector<std::string_view> fields;
  SplitFields(R"( a ,"b,c",,d)", ',', fields);
  EXPECT_THAT(fields, ElementsAre("a", "b,c", "", "d"));
  SplitFields("  a \t b ", ' ', fields);
  EXPECT_THAT(fields, ElementsAre("a", "b"));
}

TEST(TextTest, ParsesLocalizedNumbers) {
  EXPECT_EQ(ParseLocalizedNumber("1.234,5", ','), 1234.5);
  EXPECT_EQ(ParseLocalizedNumber("\u22121'234.5", '.'), -1234.5);
  EXPECT_EQ(ParseLocalizedNumber("1,23", '.'), std::nullopt);
  EXPECT_EQ(ParseNumber("1.5 m"), std::nullopt);
  EXPECT_EQ(ParseUnsigned("-1"), std::nullopt);
}

TEST(TextTest, ExcerptIsShortAndPrintable) {
  EXPECT_EQ(MakeExcerpt("a\x1b[0m\xff"), "a?[0m?");
  EXPECT_EQ(MakeExcerpt(std::string(100, 'x')), std::string(60, 'x') + "...");
}

}  // namespace
}  // namespace anyview
