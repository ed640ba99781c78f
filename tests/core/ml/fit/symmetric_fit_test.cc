#include "core/ml/fit/symmetric_fit.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/core/ml/fit/test_samples.h"

namespace anyview {
namespace {

std::vector<float> ReflectInX(const std::vector<float>& field) {
  constexpr size_t kSliceSize = cube::GetNodeIndex(0, 1, 0, 0);
  std::vector<float> reflected(field.size());
  for (size_t grid = 0; grid < cube::kGridCount; ++grid) {
    for (size_t x = 0; x < cube::kGridSize; ++x)
      std::copy_n(&field[cube::GetNodeIndex(grid, x, 0, 0)], kSliceSize,
                  &reflected[cube::GetNodeIndex(grid, cube::kGridSize - 1 - x, 0, 0)]);
  }
  return reflected;
}

TEST(SymmetricFitTest, ScoresAreInvariantToReflection) {
  Random random(1);
  const std::vector<Sample> samples = SampleClusters(4, 2, cube::kFeatureCount, random);
  const SymmetricClassifier classifier =
      FitSymmetricClassifier(GetPointers(samples), 2, false, 1, {});
  for (const Sample& sample : samples) {
    const Scores scores = classifier.ComputeScores(sample.features);
    EXPECT_GT(ComputeMargin(scores.classes, sample.label), 0.3);
    EXPECT_THAT(classifier.ComputeScores(ReflectInX(sample.features)).classes,
                testing::Pointwise(testing::FloatNear(1e-4), scores.classes));
  }
}

}  // namespace
}  // namespace anyview
