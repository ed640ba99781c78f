#include "core/ml/fit/mlp_fit.h"

#include <gtest/gtest.h>

namespace anyview {
namespace {

RowMatrix SampleMatrix(Eigen::Index rows, Eigen::Index columns, Random& random) {
  RowMatrix matrix(rows, columns);
  for (float& value : std::span(matrix.data(), matrix.size()))
    value = static_cast<float>(random.SampleNormal(0.7));
  return matrix;
}

TEST(MlpFitTest, GradientsMatchFiniteDifferences) {
  Random random(3);
  MlpWeights weights = {SampleMatrix(4, 5, random), SampleMatrix(1, 5, random),
                        SampleMatrix(5, 3, random), SampleMatrix(1, 3, random)};
  const RowMatrix inputs = SampleMatrix(6, 4, random);
  const std::vector<size_t> labels = {0, 1, 2, 2, 1, 2};
  const auto compute_loss = [&] {
    return ComputeMlpLoss(weights, inputs, labels, std::array{2.0, 1.0, 0.5});
  };
  const MlpWeights gradient = compute_loss().gradient;
  constexpr float kStep = 1e-3F;
  for (size_t parameter = 0; parameter < weights.size(); ++parameter) {
    EXPECT_GT(gradient[parameter].norm(), 0.05);
    for (Eigen::Index i = 0; i < weights[parameter].size(); ++i) {
      float& weight = weights[parameter].data()[i];
      const float original = weight;
      weight = original + kStep;
      const double upper_loss = compute_loss().value;
      weight = original - kStep;
      const double lower_loss = compute_loss().value;
      weight = original;
      EXPECT_NEAR(gradient[parameter].data()[i], (upper_loss - lower_loss) / (2 * kStep), 1e-3)
          << parameter << ' ' << i;
    }
  }
}

}  // namespace
}  // namespace anyview
