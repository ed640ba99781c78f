#include "core/ml/fit/embedding.h"

#include <gtest/gtest.h>

#include "core/ml/regression.h"

namespace anyview {
namespace {

TEST(EmbeddingTest, WhitenedNormIsMahalanobisDistance) {
  // The mean is (10, 0), and the variances are 2 and 0.5.
  const std::vector<std::vector<float>> points = {{8, 0}, {12, 0}, {10, -1}, {10, 1}};
  const std::vector<float> whitened = FitWhitening(points, 2, 0.5)(std::vector<float>{15, 2});
  EXPECT_NEAR(ComputeDotProduct(whitened, whitened), 25 / 2.5 + 4 / 1.0, 1e-4);
}

}  // namespace
}  // namespace anyview
