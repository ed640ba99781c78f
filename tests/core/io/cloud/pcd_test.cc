#include "tests/core/io/cloud/parse_sample.h"

namespace anyview {
namespace {

std::string MakePcdWithBoolField(const std::string& encoding, const std::string& data) {
  return "VERSION 0.7\nFIELDS valid x y z\nSIZE 1 4 4 4\nTYPE B F F F\nPOINTS 1\nDATA " + encoding +
         "\n" + data;
}

TEST(PcdTest, ReadsBoolFieldsInEveryEncoding) {
  const std::string record = PackBytes(true, 1.F, 2.F, 3.F);
  // An LZF literal run starts with its length minus 1.
  const std::string compressed = PackBytes(14, 13, uint8_t{12}) + record;
  for (const std::string& bytes :
       {MakePcdWithBoolField("ascii", "1 1 2 3\n"), MakePcdWithBoolField("binary", record),
        MakePcdWithBoolField("binary_compressed", compressed)})
    EXPECT_THAT(ParseSampleCloud("a.pcd", bytes).points, ElementsAre(Vec3{1, 2, 3}));
}

TEST(PcdTest, RejectsDataThatContradictsTheHeader) {
  EXPECT_THAT(ParseSample("a.pcd", MakePcdWithBoolField("binary", "abc")),
              FailsWithMessage("expected 1 points, found 0"));
  EXPECT_THAT(ParseSample("a.pcd", MakePcdWithBoolField("ascii", "1 1 2 3\n1 1 2 3\n")),
              FailsWithMessage("more rows"));
  EXPECT_THAT(ParseSample("a.pcd", "FIELDS a b c\nPOINTS 0\nDATA ascii\n"),
              FailsWithReason(reason::kUnknownColumns));
}

}  // namespace
}  // namespace anyview
