#include "core/ml/fit/normal_equations.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace anyview {
namespace {

TEST(NormalEquationsTest, MatchesClosedFormForOrthogonalLandmarks) {
  const auto one_hot = [](size_t i) {
    return i % 2 == 0 ? std::vector<float>{1, 0} : std::vector<float>{0, 1};
  };
  NormalEquations equations(2, 2, one_hot, {});
  // Each landmark has 300 samples, so that they span two batches.
  std::vector<size_t> labels(600);
  for (size_t i = 0; i < labels.size(); ++i) labels[i] = i % 2;
  equations.AddSamples(labels, one_hot, std::vector{1.0, 3.0});
  equations.ScaleSampleWeights(1.0 / 300);
  EXPECT_THAT(equations.Solve(1 / 1.001).weights(),
              testing::Pointwise(testing::FloatNear(1e-6), {0.5F, 0.0F, 0.0F, 0.75F}));
}

}  // namespace
}  // namespace anyview
