#include "core/io/csv.h"

#include "core/base/status_macros.h"
#include "tests/support/reader_test_support.h"

namespace anyview {
namespace {

using testing::ElementsAre;

// Returns "LINE:PATH:LABEL" for each row.
absl::StatusOr<std::vector<std::string>> ReadCsvRows(std::string_view text) {
  static constexpr std::array kColumns = {CsvColumn{{"path", "file"}, true},
                                          CsvColumn{{"label"}, true}};
  ASSIGN_OR_RETURN(CsvReader reader, CsvReader::Create(text, kColumns));
  std::vector<std::string> rows;
  RETURN_IF_ERROR(reader.ForEachRow([&] {
    rows.push_back(fmt::format("{}:{}:{}", reader.line_number(), reader.cell(0), reader.cell(1)));
    return absl::OkStatus();
  }));
  return rows;
}

TEST(CsvTest, SkipsTitlesCommentsAndEmptyRows) {
  EXPECT_THAT(ReadCsvRows("The path and label of each scan\r\nLabel;Note;File\r\n;;\r\n# a\r\n"
                          "car;x;a.ply\r\n")
                  .value(),
              ElementsAre("5:a.ply:car"));
}

TEST(CsvTest, RepeatedHeaderMayReorderColumns) {
  EXPECT_THAT(ReadCsvRows("path,label\na,car\nlabel,path\nvan,b\n").value(),
              ElementsAre("2:a:car", "4:b:van"));
}

TEST(CsvTest, QuotedCellMaySpanLines) {
  EXPECT_THAT(ReadCsvRows("path,note,label\na,\"one\ntwo\",car\nb,,van\n").value(),
              ElementsAre("2:a:car", "4:b:van"));
}

TEST(CsvTest, EscapedCellsRoundTrip) {
  for (const std::string text : {"=1+1", "a,b", "say \"x\" twice", "# 1"}) {
    EXPECT_THAT(ReadCsvRows("path,label\n" + EscapeCsvCell(text) + ",car").value(),
                ElementsAre("2:" + text + ":car"));
  }
  EXPECT_EQ(EscapeCsvCell("=1"), "\"'=1\"");
}

TEST(CsvTest, ErrorsNameTheCause) {
  EXPECT_THAT(ReadCsvRows("path,kind\na,b\n"), FailsWithMessage("required column label"));
  EXPECT_THAT(ReadCsvRows("path,label\na,b,c\n"), FailsWithMessage("line 2: the row has 3 cells"));
  EXPECT_THAT(ReadCsvRows("path,label\na,\"b\n"), FailsWithMessage("never closed"));
  EXPECT_THAT(ReadCsvRows("path,label\na,\xdf\n"), FailsWithReason(reason::kBadEncoding));
}

TEST(CsvTest, NormalizesNumericIdentifiersWithoutMergingLongOnes) {
  for (const char* cell : {"1", "1.0", "1,0", "01"}) EXPECT_EQ(NormalizeIdentifierCell(cell), "1");
  EXPECT_EQ(NormalizeIdentifierCell("9007199254740993"), "9007199254740993");
}

}  // namespace
}  // namespace anyview
