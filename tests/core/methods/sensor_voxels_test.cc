#include "core/methods/histogram/sensor_voxels.h"

#include <gtest/gtest.h>

namespace anyview {
namespace {

TEST(SensorVoxelsTest, RangeCountsUseNearestVoxelOfEachPixel) {
  // The sensor faces +y: two points share a pixel, and two pixels lie 0.3 m deeper.
  const std::vector<Vec3> points = {
      {0, 0, 0}, {0, 0.5, 0}, {1, 0.3, 0}, {0, 0.3, 1}, {0.01, 0.31, 1}};
  const std::vector<Cell> voxels = ComputeSensorVoxels(points, {0.5, -1000, 0.5}, {0.5, 0.1});
  EXPECT_EQ(voxels.size(), 4);
  EXPECT_EQ(CountRanges(voxels, 1, 6), (std::vector<int64_t>{1, 0, 0, 2, 0, 0}));
}

}  // namespace
}  // namespace anyview
