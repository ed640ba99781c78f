#include "core/ml/fit/pca.h"

#include <gtest/gtest.h>

#include <cmath>

namespace anyview {
namespace {

TEST(PcaTest, ReturnsAxesByDecreasingVariance) {
  Random random(1);
  RowMatrix samples(500, 20);
  for (Eigen::Index i = 0; i < samples.size(); ++i)
    samples.data()[i] = static_cast<float>(random.SampleNormal(i % 20 == 7   ? 20
                                                               : i % 20 == 3 ? 5
                                                                             : 1));
  const Eigen::MatrixXf axes = ComputePrincipalAxes(samples, 2, random);
  ASSERT_EQ(axes.cols(), 2);
  EXPECT_NEAR(std::abs(axes(7, 0)), 1, 0.01);
  EXPECT_NEAR(std::abs(axes(3, 1)), 1, 0.01);
  EXPECT_EQ(ComputePrincipalAxes(samples, 50, random).cols(), 20);
}

}  // namespace
}  // namespace anyview
