#include "core/evaluate/cross_validation.h"

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "tests/support/samples.h"

namespace anyview {
namespace {

class CrossValidationTest : public testing::Test {
 protected:
  CrossValidationTest() { options_.train.method = kSeparationMethodName; }

  void AddScan(const std::string& label, const FoldAssignment& assignment) {
    examples_.push_back({{label, label, {SampleScan(label, examples_.size())}}, assignment});
  }

  std::vector<EvaluationExample> examples_;
  EvaluationOptions options_;
};

TEST_F(CrossValidationTest, NeverTrainsOnTheTestFold) {
  for (const char* label : {"bus", "person"}) {
    AddScan(label, {"a", true});
    AddScan(label, {"b", true});
  }
  AddScan("car", {"b", true});
  AddScan("van", {"", true});
  AddScan("truck", {"a", false});
  options_.repeat_count = 2;
  std::string started_folds;
  const auto on_fold_start = [&](const std::string& fold, size_t index, size_t count) {
    started_folds += fmt::format("{}:{}/{} ", fold, index, count);
  };
  const auto results = CrossValidate(examples_, nullptr, options_, {}, {on_fold_start}).value();
  EXPECT_EQ(started_folds, "a:0/4 b:1/4 a:2/4 b:3/4 ");
  ASSERT_EQ(results.size(), 4);
  EXPECT_EQ(results[3].repeat_index, 1);

  // A verdict ranks exactly the classes that its model was trained on.
  const auto get_model_labels = [](const FoldResult& result) {
    std::vector<std::string> labels;
    for (const RankedClass& ranked : result.tests.at(0).verdict.value().ranking)
      labels.push_back(ranked.label);
    return labels;
  };
  EXPECT_THAT(get_model_labels(results[0]),
              testing::UnorderedElementsAre("bus", "person", "car", "van"));
  EXPECT_THAT(get_model_labels(results[1]), testing::UnorderedElementsAre("bus", "person", "van"));
}

TEST_F(CrossValidationTest, TestsAnExistingModelAndReportsMissingVerdicts) {
  const auto model = std::make_shared<const Model>(
      TrainOn(SampleExamples({"bus", "person"}), options_.train).value());
  AddScan("person", {"test"});
  examples_.push_back({{"empty", "bus", {}}, {"test"}});
  options_.keep_features = true;
  std::vector<std::string> missing_names;
  const EvaluationCallbacks callbacks{
      .on_missing_verdict = [&](const Example& example, const absl::Status& /*cause*/) {
        missing_names.push_back(example.name);
      }};
  const auto tests = CrossValidate(examples_, model, options_, {}, callbacks).value().at(0).tests;
  ASSERT_EQ(tests.size(), 2);
  EXPECT_EQ(tests[0].verdict.value().label(), "person");
  EXPECT_FALSE(tests[0].features.empty());
  EXPECT_THAT(missing_names, testing::ElementsAre("empty"));
}

TEST_F(CrossValidationTest, FailsWithoutTestExamples) {
  AddScan("bus", {"", true});
  EXPECT_THAT(GetMessage(CrossValidate(examples_, nullptr, options_).status()),
              testing::HasSubstr("no test example"));
}

}  // namespace
}  // namespace anyview
