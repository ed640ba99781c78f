#include "core/recognize/early_stopping.h"

#include <gtest/gtest.h>

namespace anyview {
namespace {

ViewSnapshot MakeLineSnapshot(int point_count) {
  ViewSnapshot snapshot{.scores = {.classes = {1, 0}, .early = {1, 0}}, .cell_count = 10};
  for (int i = 0; i < point_count; ++i) snapshot.statistics.Include({1.0 * i, 0, 0});
  return snapshot;
}

// Stored models depend on this layout.
TEST(EarlyStoppingRuleTest, FourWeightsPerClassFollowTheSharedWeights) {
  const EarlyStoppingRule::Features features{
      .label = 1, .arrival_order = {1, 0, 0, 0.5}, .shared = {1, 2}};
  std::vector<float> weights(48, 1);
  EXPECT_EQ(features.ComputeLogit(weights), 3);
  weights.insert(weights.end(), {7, 7, 7, 7, 10, 7, 7, 200});
  EXPECT_EQ(features.ComputeLogit(weights), 113);
}

TEST(EarlyStoppingRuleTest, SettlesAfterTenPercentGrowthUntilTheLabelChanges) {
  std::vector<float> weights(48);
  weights[0] = 1;
  EarlyStoppingRule rule;
  EXPECT_FALSE(rule.Update(MakeLineSnapshot(100), 0, weights));
  EXPECT_FALSE(rule.Update(MakeLineSnapshot(109), 0, weights));
  EXPECT_TRUE(rule.Update(MakeLineSnapshot(111), 0, weights));
  weights[0] = -1;
  EXPECT_TRUE(rule.Update(MakeLineSnapshot(200), 0, weights));
  EXPECT_FALSE(rule.Update(MakeLineSnapshot(300), 1, weights));
}

}  // namespace
}  // namespace anyview
