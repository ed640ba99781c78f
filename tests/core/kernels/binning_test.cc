#include "core/kernels/binning.h"

#include <gtest/gtest.h>

#include <cmath>

namespace anyview {
namespace {

TEST(BinningTest, FourthRootIsWithinSevenPercent) {
  for (int length = 1; length <= kMaxBinnedDistance; ++length)
    EXPECT_NEAR(ApproximateFourthRoot(static_cast<float>(length * length)) / std::sqrt(length), 1,
                0.07)
        << length;
}

TEST(BinningTest, ValidatesLimits) {
  EXPECT_TRUE(IsValid(DistanceBins{256, 4, 16}));
  for (const DistanceBins bins :
       {DistanceBins{0, 1, 2}, {257, 1, 2}, {256, 5, 2}, {8, 0, 2}, {8, 1, 0}, {8, 1, 17}})
    EXPECT_FALSE(IsValid(bins)) << bins.count << ' ' << bins.width << ' ' << bins.norm;
  const RootBins root_bins = RootBins::FromMaxLength(16, 400);
  EXPECT_TRUE(IsValid(GroundHeightBins{root_bins, root_bins}));
  EXPECT_FALSE(IsValid(GroundHeightBins{root_bins, RootBins::FromMaxLength(17, 400)}));
  EXPECT_FALSE(IsValid(GroundHeightBins{root_bins, RootBins::FromMaxLength(16, 4000)}));
}

}  // namespace
}  // namespace anyview
