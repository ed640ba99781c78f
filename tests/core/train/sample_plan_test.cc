#include "core/train/sample_plan.h"

#include <gtest/gtest.h>

#include <set>

#include "tests/support/samples.h"

namespace anyview {
namespace {

TEST(SamplePlanTest, SimulatedViewsNeverOutnumberRealOnes) {
  TrainingSet set{.classes = std::vector<ObjectClass>(2)};
  set.sources = {{.surface = SampleMesh("car")},
                 {.surface = SampleMesh("car", 2)},
                 {},
                 {},
                 {.label = 1, .surface = SampleMesh("van")}};
  const std::vector<SourcePlan> plan = PlanSamples(set, 16000);
  EXPECT_GT(plan[0].view_count, 0);
  EXPECT_LE(plan[0].view_count + plan[1].view_count, plan[2].view_count + plan[3].view_count);
  EXPECT_EQ((std::set{plan[0].fold, plan[1].fold, plan[2].fold, plan[3].fold}).size(), 4);
  EXPECT_EQ(plan[4].fold, kNeverHeldOut);
}

}  // namespace
}  // namespace anyview
