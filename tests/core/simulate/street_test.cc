#include "core/simulate/street.h"

#include <gtest/gtest.h>

namespace anyview {
namespace {

TEST(StreetTest, PlacesShapeAtPositionAndHeading) {
  Random random(1);
  const Bounds bounds =
      ComputeBounds(PlaceSampleShape("bus", {10, 20, 0}, 90, random).mesh.vertices);
  EXPECT_NEAR(bounds.centre().x, 10, 0.1);
  EXPECT_NEAR(bounds.centre().y, 20, 0.1);
  EXPECT_GT(bounds.size().y, 4 * bounds.size().x);
}

TEST(StreetTest, SweepIsInSensorFrame) {
  Random random(1);
  const PointCloud sweep = SimulateSweep(
      std::vector{MakeBlock({{-50, -50, -1}, {50, 50, 0}})},
      {.beams = 2, .lowest_beam = -30, .highest_beam = -20, .angular_step = 10, .range_noise = 0},
      {.position = {3, 1, 2}}, random);
  ASSERT_EQ(sweep.size(), 72);
  for (const Vec3& p : sweep.points) EXPECT_NEAR(p.z, -2, 1e-4);
}

}  // namespace
}  // namespace anyview
