#include "core/simulate/scan.h"

#include <gtest/gtest.h>

#include "tests/core/simulate/test_scenes.h"

namespace anyview {
namespace {

TEST(ScanTest, DependsOnlyOnSeed) {
  const PointCloud view = ScanWithSeed(MakeWalls({2}), 40, {});
  EXPECT_EQ(ScanWithSeed(MakeWalls({2}), 40, {}).points, view.points);
  EXPECT_NE(ScanWithSeed(MakeWalls({2}), 40, {}, 2).points, view.points);
}

TEST(ScanTest, OccludesRequestedFraction) {
  const auto point_count =
      static_cast<double>(ScanWithSeed(MakeWalls({2}), 40, {.pixel = 0.02}).size());
  EXPECT_NEAR(ScanWithSeed(MakeWalls({2}), 40, {.pixel = 0.02, .occluded_fraction = 0.4}).size() /
                  point_count,
              0.6, 0.03);
}

TEST(ScanTest, AddsGroundWithMargin) {
  EXPECT_NEAR(ComputeBounds(ScanWithSeed(MakeWalls({2}), 0, {.ground_margin = 1}).points).size().y,
              4, 0.15);
}

TEST(ScanTest, SubsampledPointCountIsPoissonDistributed) {
  constexpr int kTrialCount = 400;
  const PointCloud cloud{.points = std::vector<Vec3>(500)};
  double mean = 0;
  double variance = 0;
  Random random(1);
  for (int i = 0; i < kTrialCount; ++i) {
    const auto size = static_cast<double>(SubsamplePoints(cloud, 100, random).size());
    mean += size / kTrialCount;
    variance += (size - 100) * (size - 100) / kTrialCount;
  }
  EXPECT_NEAR(mean, 100, 2);
  EXPECT_NEAR(variance, 100, 25);
}

}  // namespace
}  // namespace anyview
