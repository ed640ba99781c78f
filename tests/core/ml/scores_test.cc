#include "core/ml/scores.h"

#include <gtest/gtest.h>

#include <cmath>

namespace anyview {
namespace {

TEST(ScoresTest, ArgMaxReturnsFirstMaximum) {
  EXPECT_EQ(ArgMax(std::vector<float>{1, 3, 3, 2}), 1);
}

TEST(ScoresTest, MarginIsRelativeToBestOtherScore) {
  EXPECT_EQ(ComputeMargin(std::vector<float>{-1, -5, -3}, 0), 2);
  EXPECT_EQ(ComputeMargin(std::vector<float>{-1, -5, -3}, 1), -4);
  EXPECT_EQ(ComputeMargin(std::vector<float>{-2}, 0), -2);
}

TEST(ScoresTest, SoftmaxAppliesInverseTemperatureWithoutOverflow) {
  const std::vector<float> probabilities =
      ComputeSoftmax(std::vector<float>{1000, 1001}, std::log(3.0F));
  EXPECT_NEAR(probabilities[0], 0.25, 1e-6);
  EXPECT_NEAR(probabilities[1], 0.75, 1e-6);
}

}  // namespace
}  // namespace anyview
