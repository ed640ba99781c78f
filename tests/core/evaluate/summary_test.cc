#include "core/evaluate/summary.h"

#include <gmock/gmock.h>

#include <cmath>

namespace anyview {
namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::Pair;

class EvaluationSummaryTest : public testing::Test {
 protected:
  static TestResult MakeResult(const Example& example, const std::string& predicted_label,
                               bool is_unknown = false) {
    Verdict verdict;
    verdict.ranking = {{predicted_label, 1}};
    verdict.unknown = is_unknown;
    return {&example, verdict, {{"features", 2e-6}, {"classifier", 1e-6}}};
  }

  const Example bus_{.label = "bus"};
  const Example car_{.label = "car"};
};

TEST_F(EvaluationSummaryTest, AveragesFoldsAndPoolsClasses) {
  const std::vector<FoldResult> results = {
      {"0", 0, 0.5F, {MakeResult(bus_, "bus", /*is_unknown=*/true)}},
      {"1",
       0,
       1.0F,
       {MakeResult(bus_, "car"), MakeResult(car_, "car"), {&car_, absl::UnknownError("failed")}}}};
  const EvaluationSummary summary = SummarizeEvaluation(results, {.measure_time = true});
  EXPECT_DOUBLE_EQ(summary.accuracy.mean, (1 + 1.0 / 3) / 2);
  EXPECT_FALSE(summary.accuracy.standard_deviation);
  EXPECT_EQ(summary.object_count, 4);
  EXPECT_EQ(summary.missing_verdict_count, 1);
  EXPECT_THAT(summary.confusion, ElementsAre(ElementsAre(1, 1), ElementsAre(0, 1)));
  EXPECT_EQ(summary.explained_variance, 0.75);
  EXPECT_THAT(summary.calibration, testing::Optional(testing::FieldsAre(DoubleEq(1.0 / 3), 0.25)));
  EXPECT_THAT(summary.stage_microseconds,
              ElementsAre(Pair("features", DoubleEq(2)), Pair("classifier", DoubleEq(1)),
                          Pair("total", DoubleEq(3))));
}

TEST_F(EvaluationSummaryTest, ComputesTheStandardDeviationOverRepeats) {
  const std::vector<FoldResult> results = {{"0", 0, {}, {MakeResult(bus_, "bus")}},
                                           {"1", 0, {}, {MakeResult(car_, "car")}},
                                           {"0", 1, {}, {MakeResult(bus_, "bus")}},
                                           {"1", 1, {}, {MakeResult(car_, "bus")}}};
  EvaluationOptions options{.repeat_count = 2};
  options.train.calibrate = false;
  const EvaluationSummary summary = SummarizeEvaluation(results, options);
  EXPECT_DOUBLE_EQ(summary.accuracy.mean, 0.75);
  EXPECT_DOUBLE_EQ(summary.accuracy.standard_deviation.value_or(0), std::sqrt(0.125));
  EXPECT_FALSE(summary.calibration);
  EXPECT_FALSE(summary.explained_variance);
  EXPECT_TRUE(summary.stage_microseconds.empty());
}

}  // namespace
}  // namespace anyview
