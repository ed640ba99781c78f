#include "core/methods/vhog/vhog_features.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "core/base/errors.h"

namespace anyview {
namespace {

// Matches `sums` divided by their L2 norm.
auto EqualsNormalized(std::vector<float> sums) {
  const float norm = std::sqrt(std::inner_product(sums.begin(), sums.end(), sums.begin(), 0.0F));
  for (float& sum : sums) sum /= norm;
  return ::testing::Pointwise(::testing::FloatNear(1e-6F), sums);
}

// Polar bins: +z, horizontal, -z. Azimuth bins: +x, +y, -x, -y.
constexpr VhogLayout kOneCellLayout{
    .grid_size = 3, .cell_size = 3, .block_size = 1, .polar_bins = 3, .azimuth_bins = 4};

TEST(VhogFeaturesTest, GradientsPointTowardsAnIsolatedVoxel) {
  VoxelGrid grid(3);
  grid.Set(1, 1, 1);
  EXPECT_THAT(ComputeVhogFeatures(grid, kOneCellLayout),
              EqualsNormalized({1, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0}));
}

TEST(VhogFeaturesTest, IgnoresGradientsOutsideTheGrid) {
  VoxelGrid grid(3);
  grid.Set(0, 0, 0);
  EXPECT_THAT(ComputeVhogFeatures(grid, kOneCellLayout),
              EqualsNormalized({0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0}));
}

TEST(VhogFeaturesTest, WeightsAGradientByItsMagnitude) {
  VoxelGrid grid(2);
  grid.Set(0, 1, 0);
  grid.Set(1, 0, 0);
  // The gradient is (1,1,0) at (0,0,0), its negative at (1,1,0), and -z above the two voxels.
  std::vector<float> sums(24);
  sums[8 + 1] = sums[8 + 5] = std::sqrt(2.0F);
  sums[16] = 2;
  const VhogLayout layout{
      .grid_size = 2, .cell_size = 2, .block_size = 1, .polar_bins = 3, .azimuth_bins = 8};
  EXPECT_THAT(ComputeVhogFeatures(grid, layout), EqualsNormalized(sums));
}

TEST(VhogFeaturesTest, NormalizesOverlappingBlocksIndependently) {
  VoxelGrid grid(3);
  grid.Set(0, 0, 0);
  const VhogLayout layout{
      .grid_size = 3, .cell_size = 1, .block_size = 2, .polar_bins = 1, .azimuth_bins = 1};
  const std::vector<float> features = ComputeVhogFeatures(grid, layout);
  ASSERT_EQ(features.size(), 64);
  const auto get_block = [&](ptrdiff_t i) {
    return std::vector(features.begin() + 8 * i, features.begin() + 8 * i + 8);
  };
  EXPECT_THAT(get_block(0), EqualsNormalized({0, 1, 1, 0, 1, 0, 0, 0}));
  for (const int i : {1, 2, 4})
    EXPECT_THAT(get_block(i), EqualsNormalized({1, 0, 0, 0, 0, 0, 0, 0}));
  for (const int i : {3, 5, 6, 7}) EXPECT_THAT(get_block(i), ::testing::Each(0));
}

TEST(VhogFeaturesTest, RejectsInvalidLayouts) {
  using ::testing::HasSubstr;
  EXPECT_TRUE(Validate(VhogLayout{}).ok());
  EXPECT_THAT(GetMessage(Validate(VhogLayout{.cell_size = 7})), HasSubstr("do not tile"));
  EXPECT_THAT(GetMessage(Validate(VhogLayout{.block_stride = 2})), HasSubstr("do not cover"));
  EXPECT_THAT(GetMessage(Validate(VhogLayout{.grid_size = 128, .cell_size = 1})),
              HasSubstr("262144"));
}

}  // namespace
}  // namespace anyview
