#include "core/simulate/spinning_lidar.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/core/simulate/test_scenes.h"

namespace anyview {
namespace {

TEST(SpinningLidarTest, IntersectsFloorAtAnalyticRanges) {
  const Mesh floor{{{-50, -50, 0}, {50, -50, 0}, {50, 50, 0}, {-50, 50, 0}},
                   {{0, 1, 2}, {0, 2, 3}}};
  const std::vector<Vec3> points =
      CastSweepRays(floor, {.beams = 3, .lowest_beam = -45, .highest_beam = 15, .angular_step = 1},
                    {.position = {0.3, 0.1, 2}});
  ASSERT_EQ(points.size(), 2 * 360);
  for (size_t i = 0; i < points.size(); ++i) {
    const size_t column = i / 2;
    const double range = 2 / std::tan(Radians(i % 2 == 0 ? 45 : 15));
    const double azimuth = Radians(180 + static_cast<double>(column));
    EXPECT_NEAR(Length(points[i] -
                       Vec3{0.3 + range * std::cos(azimuth), 0.1 + range * std::sin(azimuth), 0}),
                0, 1e-4)
        << i;
  }
}

TEST(SpinningLidarTest, TiltPitchesBeamsDown) {
  const SensorSpec level{
      .lowest_beam = -10, .highest_beam = 10, .range_noise = 0, .range = 10, .height = 8};
  EXPECT_EQ(ScanWithSeed(MakeWalls({2}), 0, level).size(), 0);
  SensorSpec tilted = level;
  tilted.tilt = 37;
  const PointCloud view = ScanWithSeed(MakeWalls({2}), 0, tilted);
  EXPECT_NEAR(ComputeBounds(view.points).size().y, 2, 0.1);
  EXPECT_EQ(view.pose.value().position, (Vec3{-8, 0, 8}));
}

}  // namespace
}  // namespace anyview
