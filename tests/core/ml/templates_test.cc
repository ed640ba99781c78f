#include "core/ml/templates.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numbers>

namespace anyview {
namespace {

TEST(TemplatesTest, JensenShannonDivergenceMatchesKnownValues) {
  EXPECT_EQ(ComputeJensenShannonDivergence(Histogram{0.5, 0.5}, Histogram{0.5, 0.5}), 0);
  EXPECT_NEAR(ComputeJensenShannonDivergence(Histogram{1, 0}, Histogram{0, 1}), std::numbers::ln2,
              1e-12);
  EXPECT_NEAR(ComputeJensenShannonDivergence(Histogram{1, 0}, Histogram{0.5, 0.5}), 0.215762, 1e-6);
}

TEST(TemplatesTest, ComputesMomentsAndSignalToNoise) {
  const std::vector<Histogram> views = {{0.2F, 0.8F}, {0.4F, 0.6F}};
  const HistogramTemplate a = MakeTemplate(views);
  const HistogramTemplate b = MakeTemplate(std::vector<Histogram>{{0.9F, 0.1F}, {0.5F, 0.5F}});
  EXPECT_NEAR(a.mean[0], 0.3, 1e-6);
  EXPECT_NEAR(a.standard_deviation[0], 0.1, 1e-6);
  EXPECT_NEAR(MakeTemplate(views, std::vector{3.0, 1.0}).mean[0], 0.25, 1e-6);
  EXPECT_NEAR(ComputeSignalToNoise(a, b)[0], 0.4 / 0.3, 1e-5);
}

TEST(TemplatesTest, VoteCountsBinsAndDivergenceWeightsThem) {
  // Template 0 is slightly nearer in three bins, and template 1 much nearer in two.
  TemplateClassifier classifier{
      DecisionRule::kVote,
      {{.mean = {0.1F, 0.1F, 0.1F, 0.7F, 0}}, {.mean = {0.11F, 0.11F, 0.11F, 0, 0.67F}}}};
  const Histogram view = {0.1F, 0.1F, 0.1F, 0, 0.7F};
  EXPECT_THAT(classifier.ComputeScores(view).classes,
              testing::Pointwise(testing::FloatNear(1e-3), {0.6F, 0.4F}));
  classifier.decision = DecisionRule::kJensenShannon;
  EXPECT_EQ(ArgMax(classifier.ComputeScores(view).classes), 1);
}

}  // namespace
}  // namespace anyview
