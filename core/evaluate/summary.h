#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/evaluate/cross_validation.h"
#include "core/evaluate/metrics.h"

namespace anyview {

struct FoldMetrics {
  std::string fold;
  size_t repeat_index = 0;
  size_t object_count = 0;
  double accuracy = 0;
  double weighted_f1 = 0;
  double macro_f1 = 0;
};

struct MetricEstimate {
  double mean = 0;  // Over all folds of all repeats.
  // The sample standard deviation of the repeats' means, if there are several repeats.
  std::optional<double> standard_deviation;
};

struct CalibrationMetrics {
  double expected_calibration_error = 0;
  double unknown_rate = 0;
};

// An object without a verdict counts as misclassified. The best label of an unknown verdict counts.
struct EvaluationSummary {
  size_t repeat_count = 1;
  std::vector<FoldMetrics> folds;
  MetricEstimate accuracy;
  MetricEstimate weighted_f1;
  MetricEstimate macro_f1;
  std::optional<double> explained_variance;  // The mean over the folds' models, if they use PCA.

  // The rest is pooled over all folds of all repeats.
  size_t object_count = 0;
  size_t missing_verdict_count = 0;
  std::vector<ClassMetrics> classes;
  std::vector<std::vector<size_t>> confusion;     // [true][predicted], in the order of `classes`.
  std::optional<CalibrationMetrics> calibration;  // Set if options.train.calibrate is.
  // The mean per verdict of each stage, followed by "total". Empty without options.measure_time.
  std::vector<std::pair<std::string, double>> stage_microseconds;
};

// `results` is what CrossValidate returned for `options`.
EvaluationSummary SummarizeEvaluation(std::span<const FoldResult> results,
                                      const EvaluationOptions& options);

}  // namespace anyview
