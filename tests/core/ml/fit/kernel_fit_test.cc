#include "core/ml/fit/kernel_fit.h"

#include <gtest/gtest.h>

#include "tests/core/ml/fit/test_samples.h"

namespace anyview {
namespace {

TEST(KernelFitTest, ClassifiesClustersAndGivesOutliersLowFamiliarity) {
  Random random(1);
  const std::vector<Sample> samples = SampleClusters(90, 3, 8, random);
  const KernelClassifier classifier = FitKernelClassifier(GetPointers(samples), {}, 3, 1);
  const float outlier_familiarity =
      classifier.ComputeScores(SampleClusterPoint(7, 8, random)).familiarity;
  for (const Sample& sample : SampleClusters(30, 3, 8, random)) {
    const Scores scores = classifier.ComputeScores(sample.features);
    EXPECT_EQ(ArgMax(scores.classes), sample.label);
    EXPECT_EQ(ArgMax(scores.early), sample.label);
    EXPECT_GT(scores.familiarity, outlier_familiarity);
  }
}

TEST(KernelFitTest, ClutterLowersAllScoresEqually) {
  Random random(1);
  const std::vector<Sample> samples = SampleClusters(60, 2, 8, random);
  const std::vector<std::vector<float>> clutter = {SampleClusterPoint(7, 8, random)};
  const Scores before =
      FitKernelClassifier(GetPointers(samples), {}, 2, 1).ComputeScores(clutter[0]);
  const Scores after =
      FitKernelClassifier(GetPointers(samples), clutter, 2, 1).ComputeScores(clutter[0]);
  EXPECT_LT(after.classes[0], before.classes[0] - 0.05);
  EXPECT_NEAR(after.classes[0] - before.classes[0], after.classes[1] - before.classes[1], 1e-3);
}

}  // namespace
}  // namespace anyview
