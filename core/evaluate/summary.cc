#include "core/evaluate/summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace anyview {
namespace {

MetricEstimate EstimateMetric(std::span<const FoldMetrics> folds, size_t repeat_count,
                              double FoldMetrics::* metric) {
  const size_t folds_per_repeat = folds.size() / repeat_count;
  std::vector<double> repeat_means(repeat_count);
  for (const FoldMetrics& fold : folds)
    repeat_means[fold.repeat_index] += fold.*metric / static_cast<double>(folds_per_repeat);
  const double mean =
      std::reduce(repeat_means.begin(), repeat_means.end()) / static_cast<double>(repeat_count);
  if (repeat_count == 1) return {mean};
  double sum_of_squares = 0;
  for (const double value : repeat_means) sum_of_squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(sum_of_squares / static_cast<double>(repeat_count - 1))};
}

std::vector<std::pair<std::string, double>> ComputeMeanStageMicroseconds(
    std::span<const FoldResult> results, size_t verdict_count) {
  std::vector<std::pair<std::string, double>> stages;
  double total = 0;
  for (const FoldResult& result : results) {
    for (const TestResult& test : result.tests) {
      if (!test.verdict.ok()) continue;
      for (const auto& [name, seconds] : test.stage_seconds) {
        auto stage = std::ranges::find(stages, name, &std::pair<std::string, double>::first);
        if (stage == stages.end()) stage = stages.emplace(stage, name, 0);
        const double microseconds = 1e6 * seconds / static_cast<double>(verdict_count);
        stage->second += microseconds;
        total += microseconds;
      }
    }
  }
  stages.emplace_back("total", total);
  return stages;
}

ConfusionMatrix CountConfusions(std::span<const FoldResult> results) {
  ConfusionMatrix matrix;
  for (const FoldResult& result : results) {
    for (const TestResult& test : result.tests)
      matrix.Add(test.example->label, test.verdict.ok() ? test.verdict->label() : "");
  }
  return matrix;
}

}  // namespace

EvaluationSummary SummarizeEvaluation(std::span<const FoldResult> results,
                                      const EvaluationOptions& options) {
  EvaluationSummary summary{.repeat_count = options.repeat_count};
  std::vector<Prediction> predictions;
  double unknown_count = 0;
  for (const FoldResult& result : results) {
    const ConfusionMatrix matrix = CountConfusions({&result, 1});
    summary.folds.push_back({result.fold, result.repeat_index, matrix.CountObjects(),
                             matrix.ComputeAccuracy(), matrix.ComputeWeightedF1(),
                             matrix.ComputeMacroF1()});
    if (result.explained_variance) {
      summary.explained_variance = summary.explained_variance.value_or(0) +
                                   *result.explained_variance / static_cast<double>(results.size());
    }
    for (const TestResult& test : result.tests) {
      if (!test.verdict.ok()) continue;
      predictions.push_back(
          {test.verdict->confidence(), test.verdict->label() == test.example->label});
      unknown_count += test.verdict->unknown ? 1 : 0;
    }
  }
  summary.accuracy = EstimateMetric(summary.folds, options.repeat_count, &FoldMetrics::accuracy);
  summary.weighted_f1 =
      EstimateMetric(summary.folds, options.repeat_count, &FoldMetrics::weighted_f1);
  summary.macro_f1 = EstimateMetric(summary.folds, options.repeat_count, &FoldMetrics::macro_f1);

  const ConfusionMatrix pooled = CountConfusions(results);
  summary.object_count = pooled.CountObjects();
  summary.missing_verdict_count = summary.object_count - predictions.size();
  summary.classes = pooled.ComputeClassMetrics();
  for (const ClassMetrics& true_class : summary.classes) {
    std::vector<size_t>& row = summary.confusion.emplace_back();
    for (const ClassMetrics& predicted_class : summary.classes)
      row.push_back(pooled.GetCount(true_class.label, predicted_class.label));
  }
  if (options.train.calibrate) {
    summary.calibration = {ComputeExpectedCalibrationError(predictions),
                           unknown_count / static_cast<double>(summary.object_count)};
  }
  if (options.measure_time)
    summary.stage_microseconds = ComputeMeanStageMicroseconds(results, predictions.size());
  return summary;
}

}  // namespace anyview
