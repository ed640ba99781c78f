#include "core/ml/fit/reduced_fit.h"

#include <gtest/gtest.h>

#include "tests/core/ml/fit/test_samples.h"

namespace anyview {
namespace {

TEST(ReducedFitTest, BothHeadsClassifyClustersIndependentlyOfThreadCount) {
  Random random(1);
  const std::vector<Sample> samples = SampleClusters(90, 3, 8, random);
  for (const auto head : {ReducedOptions::Head::kSvm, ReducedOptions::Head::kNetwork}) {
    const auto fit = [&](int threads) {
      return FitReducedClassifier(GetPointers(samples), 3,
                                  {.component_count = 2, .head = head, .hidden_size = 8}, 1,
                                  {threads});
    };
    const ReducedClassifier serial = fit(1);
    const ReducedClassifier parallel = fit(3);
    // The class means contribute a variance of 2/3, and the noise 0.01 per feature.
    EXPECT_NEAR(serial.explained_variance, (2.0 / 3 + 0.02) / (2.0 / 3 + 0.08), 0.02);
    for (const Sample& sample : SampleClusters(30, 3, 8, random)) {
      const Scores scores = serial.ComputeScores(sample.features);
      EXPECT_EQ(ArgMax(scores.classes), sample.label);
      EXPECT_EQ(scores.classes, parallel.ComputeScores(sample.features).classes);
    }
  }
}

}  // namespace
}  // namespace anyview
