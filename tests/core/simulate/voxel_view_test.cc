#include "core/simulate/voxel_view.h"

#include <gtest/gtest.h>

#include "tests/core/simulate/test_scenes.h"

namespace anyview {
namespace {

TEST(VoxelViewTest, ReturnsOneVoxelPerPixelOfNearestWall) {
  for (const auto& [azimuth, x] : {std::pair{0, 2.0}, {180, 5.0}}) {
    const PointCloud view = ScanWithSeed(MakeWalls({2, 5}), azimuth, {.elevation = 0});
    EXPECT_GE(view.size(), 20 * 10);
    EXPECT_LE(view.size(), 21 * 11);
    for (const Vec3& p : view.points) EXPECT_NEAR(p.x, x, 0.051);
  }
}

TEST(VoxelViewTest, ElevationExposesOccludedWall) {
  EXPECT_GT(ComputeBounds(ScanWithSeed(MakeWalls({2, 5}), 0, {.elevation = 30}).points).max.x, 4.8);
}

TEST(VoxelViewTest, NoiseDisplacesByAtMostOneVoxel) {
  const Bounds clean = ComputeBounds(ScanWithSeed(MakeWalls({2}), 0, {.elevation = 0}).points);
  const Bounds noisy =
      ComputeBounds(ScanWithSeed(MakeWalls({2}), 0, {.elevation = 0, .noise = 0.88}).points);
  EXPECT_NEAR(Length(noisy.size() - clean.size() - Vec3{0.2, 0.2, 0.2}), 0, 1e-6);
}

}  // namespace
}  // namespace anyview
