#include "core/train/training_set.h"

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/methods/upright/upright_method.h"
#include "tests/support/samples.h"

namespace anyview {
namespace {

absl::StatusOr<TrainingSet> PrepareForUpright(const std::vector<Example>& examples,
                                              const SkipHandler& on_skip = {}) {
  const Model untrained{.method = std::make_shared<UprightMethod>(UprightConfig{})};
  return PrepareTrainingSet(GetPointers(examples), {std::make_shared<Model>(untrained)},
                            /*randomizes_sensor=*/true, on_skip);
}

TEST(TrainingSetTest, ReportsEachSkippedExample) {
  std::vector<Example> examples = SampleScanExamples("car", 5);
  examples[1].shape.cloud = SliceRows(examples[1].shape.cloud, 0, 2);
  for (Vec3& p : examples[3].shape.cloud.points) p = p * 1000;
  std::vector<std::string> skipped;
  const auto set =
      PrepareForUpright(examples, [&](const Example& example, const absl::Status& error) {
        skipped.push_back(example.name + " " + GetReason(error));
      });
  EXPECT_THAT(skipped, ::testing::ElementsAre("car1 TOO_FEW_POINTS", "car3 WRONG_SCALE"));
  EXPECT_EQ(set.value().classes[0].example_count, 3);
}

TEST(TrainingSetTest, RejectsAClassInMillimetres) {
  for (std::vector<Example> examples : {SampleScanExamples("car", 3), SampleExamples({"car"})}) {
    for (Example& example : examples) {
      for (Vec3& p : example.shape.cloud.points) p = p * 1000;
    }
    // The mesh is so large that its simulated scans already fail.
    EXPECT_EQ(GetReason(PrepareForUpright(examples).status()),
              examples[0].shape.is_mesh() ? "WRONG_SCALE" : "IMPLAUSIBLE_CLASS_SIZE");
  }
}

}  // namespace
}  // namespace anyview
