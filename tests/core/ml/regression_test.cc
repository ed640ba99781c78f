#include "core/ml/regression.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>

namespace anyview {
namespace {

TEST(RegressionTest, NewtonStepsConvergeToWeightedLogit) {
  const std::array<float, 1> one = {1};
  std::array<float, 1> weight{};
  for (int step = 0; step < 10; ++step) {
    // The logit has a fixed offset of 1.
    const float logit = weight[0] + 1;
    ApplyLogisticNewtonStep(
        std::array{LogisticExample{one, logit, true, 3}, LogisticExample{one, logit, false, 60}}, 0,
        weight);
  }
  EXPECT_NEAR(weight[0], std::log(3.0 / 60) - 1, 1e-5);
}

TEST(RegressionTest, RidgeShrinksLeastSquaresSolution) {
  const std::vector<std::vector<float>> inputs = {{1, -1}, {1, 1}};
  const std::vector<float> targets = {1, 5};
  EXPECT_THAT(FitRidgeRegression(inputs, targets, 0),
              testing::Pointwise(testing::FloatEq(), {3.0F, 2.0F}));
  EXPECT_THAT(FitRidgeRegression(inputs, targets, 2),
              testing::Pointwise(testing::FloatEq(), {1.5F, 1.0F}));
}

}  // namespace
}  // namespace anyview
