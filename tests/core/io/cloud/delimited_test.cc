#include "tests/core/io/cloud/parse_sample.h"

namespace anyview {
namespace {

// `row_format` refers to x, y, z, the intensity, the row index and a ring index as {0} to {5}.
std::string FormatScanTable(const std::string& row_format) {
  return EncodeScan([&](int i, const Vec3& p, float intensity) {
    return fmt::format(fmt::runtime(row_format + "\n"), p.x, p.y, p.z, intensity, i, i % 16);
  });
}

TEST(DelimitedTest, FindsOusterColumns) {
  for (const std::string header : {R"("Point:0","Point:1","Point:2","Channel","Signal Photons")",
                                   "Point_0,Point_1,Point_2,Channel,Reflectivity",
                                   "# X1 (m), Y1 (m), Z1 (m), RANGE1 (mm), SIGNAL1 (photons)"})
    ExpectScan(ParseSampleCloud("a.csv", header + "\n" + FormatScanTable("{0},{1},{2},{5},{3}")),
               true);
}

TEST(DelimitedTest, AppliesHeaderUnitsAndDecimalCommas) {
  EXPECT_THAT(ParseSampleCloud("a.csv", "Z (cm);Y (cm);X (cm)\n50,0;100;200\n").points,
              ElementsAre(Vec3{2, 1, 0.5}));
}

TEST(DelimitedTest, FourthColumnOfANarrowTableIsIntensity) {
  for (const char* row_format : {"{0} {1} {2} {3}", "{0} {1} {2} {3} {5}"})
    ExpectScan(ParseSampleCloud("a.xyz", FormatScanTable(row_format)), true);
  ExpectScan(ParseSampleCloud("a.pts", FormatScanTable("{0} {1} {2} {3} 9 8 7")), true);
  EXPECT_THAT(ParseSampleCloud("a.xyz", "1.5 2.5 3.5 0.25 9 8 7\n").intensity, ElementsAre(0.25));
}

TEST(DelimitedTest, AmbiguousFourthColumnIsNotIntensity) {
  for (const char* row_format :
       {"{0},{1},{2},1700000000.{4:03}", "{0},{1},{2},{5},{3}", "{0},{1},{2},0.{4:03},{3}",
        "{0},{1},{2},9,8,7,{3}", "{0},{1},{2},359.5,-15,7.3,{3},75.{4:03}"}) {
    SCOPED_TRACE(row_format);
    ExpectScan(ParseSampleCloud("a.csv", FormatScanTable(row_format)), false);
  }
  ExpectScan(ParseSampleCloud("a.csv", FormatScanTable("{0},{1},{2},9,8,7,{3}"),
                              {.columns = ParseColumns("x,y,z,_,_,_,intensity").value()}),
             true);
}

TEST(DelimitedTest, ErrorsCarryTheReasonThatSelectsAnOption) {
  EXPECT_THAT(ParseSample("a.csv", FormatScanTable("{4},{0},{1},{2}")),
              FailsWithReason(reason::kUnknownColumns));
  EXPECT_THAT(ParseSample("a.csv", "1,234;500;2\n"), FailsWithReason(reason::kUnknownDecimalMark));
  EXPECT_THAT(ParseSample("a.csv", "1,2,3\n4,five,6\n"), FailsWithReason(reason::kBadNumber));
  EXPECT_THAT(ParseSample("a.csv", {"\0\1", 2}), FailsWithReason(reason::kUnknownFormat));
  EXPECT_THAT(ParseSample("a.pts", "2\n1 2 3\n"), FailsWithMessage("expected 2 points, found 1"));
}

}  // namespace
}  // namespace anyview
