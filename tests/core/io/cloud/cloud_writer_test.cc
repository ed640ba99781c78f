#include "core/io/cloud/cloud_writer.h"

#include "tests/core/io/cloud/parse_sample.h"

namespace anyview {
namespace {

TEST(CloudWriterTest, SurveyCoordinatesRoundTripExactly) {
  const PointCloud cloud{.points = {{289814.151, 4320978.613, 0.1}, {0, 0, 0}},
                         .intensity = {7, 8}};
  for (const std::string format : {"ply", "pcd", "csv"}) {
    for (const bool as_text : {false, true}) {
      const PointCloud actual =
          ParseSampleCloud("a." + format, EncodeCloud(cloud, format, {as_text}).value());
      EXPECT_THAT(actual.points, ElementsAre(cloud.points[0]));
      EXPECT_THAT(actual.intensity, ElementsAre(7));
    }
  }
}

TEST(CloudWriterTest, PcdIsFloat32Within16Kilometers) {
  const PointCloud cloud{.points = {{0.1, -16000.1, 3.3}}};
  const std::string bytes = EncodeCloud(cloud, "pcd").value();
  EXPECT_THAT(bytes, testing::HasSubstr("SIZE 4 4 4\n"));
  EXPECT_LE(Length(ParseSampleCloud("a.pcd", bytes).points.at(0) - cloud.points[0]),
            kMaxPcdRoundingErrorMeters);
  EXPECT_TRUE(UsesFloat64(cloud, "ply"));
}

}  // namespace
}  // namespace anyview
