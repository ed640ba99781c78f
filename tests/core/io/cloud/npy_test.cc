#include "tests/core/io/cloud/parse_sample.h"

namespace anyview {
namespace {

// The array holds the bytes 1, 2, 3, ...
std::string EncodeNpy(const std::string& shape, const std::string& descr = "'|u1'",
                      bool is_fortran = false) {
  const std::string header = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': ({}), }}\n",
                                         descr, is_fortran ? "True" : "False", shape);
  std::string bytes =
      "\x93NUMPY" + PackBytes(uint16_t{1}, static_cast<uint16_t>(header.size())) + header;
  for (int i = 1; i <= 250; ++i) bytes += static_cast<char>(i);
  return bytes;
}

TEST(NpyTest, ReadsRowsInCAndFortranOrder) {
  const PointCloud cloud = ParseSampleCloud("a.npy", EncodeNpy("2, 4"));
  EXPECT_THAT(cloud.points, ElementsAre(Vec3{1, 2, 3}, Vec3{5, 6, 7}));
  EXPECT_THAT(cloud.intensity, ElementsAre(4, 8));
  EXPECT_THAT(ParseSampleCloud("a.npy", EncodeNpy("2, 3", "'|u1'", true)).points,
              ElementsAre(Vec3{1, 3, 5}, Vec3{2, 4, 6}));
  EXPECT_THAT(ParseSampleCloud("a.npy", EncodeNpy("10, 8")).intensity, IsEmpty());
}

TEST(NpyTest, ReadsChannelsFirstArraysOfAnyLength) {
  for (const size_t channel_count : {3, 4}) {
    for (const size_t point_count : {5, 9, 16, 17}) {
      const PointCloud cloud =
          ParseSampleCloud("a.npy", EncodeNpy(fmt::format("{}, {}", channel_count, point_count)));
      ASSERT_EQ(cloud.size(), point_count);
      EXPECT_EQ(cloud.points[0].y, static_cast<double>(point_count + 1));
      EXPECT_EQ(cloud.intensity.empty(), channel_count == 3);
    }
  }
  EXPECT_EQ(ParseSampleCloud("a.npy", EncodeNpy("3, 5, 3")).size(), 15U);
}

TEST(NpyTest, AmbiguousShapesNeedColumns) {
  for (const char* shape : {"3, 4", "6, 40"}) {
    EXPECT_THAT(ParseSample("a.npy", EncodeNpy(shape)), FailsWithReason(reason::kUnknownColumns));
    EXPECT_EQ(
        ParseSampleCloud("a.npy", EncodeNpy(shape), {.columns = {"x", "y", "z"}}).points.at(0),
        (Vec3{1, 2, 3}));
  }
}

TEST(NpyTest, FindsStructuredFieldsByName) {
  EXPECT_THAT(
      ParseSampleCloud("a.npy",
                       EncodeNpy("1,", "[('z', '|u1'), ('t', '<f8'), ('x', '|u1'), ('y', '|u1')]"))
          .points,
      ElementsAre(Vec3{10, 11, 1}));
  EXPECT_THAT(ParseSample("a.npy", EncodeNpy("100, 3")),
              FailsWithMessage("expected 100 points, found 83"));
}

}  // namespace
}  // namespace anyview
