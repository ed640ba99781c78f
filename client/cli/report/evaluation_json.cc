#include "client/cli/json.h"
#include "client/cli/report/evaluation_report.h"

namespace anyview::cli {
namespace {

void AddMetricEstimate(const std::string& key, const MetricEstimate& estimate, Json& json) {
  json[key] = estimate.mean;
  if (estimate.standard_deviation) json[key + "_deviation"] = *estimate.standard_deviation;
}

Json MakeFoldsJson(const EvaluationSummary& summary) {
  Json folds;
  for (const FoldMetrics& fold : summary.folds) {
    folds.push_back({{"fold", fold.fold},
                     {"objects", fold.object_count},
                     {"accuracy", fold.accuracy},
                     {"weighted_f1", fold.weighted_f1},
                     {"macro_f1", fold.macro_f1}});
    if (summary.repeat_count > 1) folds.back()["repeat"] = fold.repeat_index;
  }
  return folds;
}

}  // namespace

std::string FormatTrialJson(const GridTrial& trial, const std::string& experiment_title) {
  const EvaluationSummary& summary = trial.summary;
  Json json = {{"setting", Json::object()}};
  for (const auto& [name, value] : trial.point) json["setting"][name] = value;
  if (!experiment_title.empty()) json["experiment"] = experiment_title;
  json["objects"] = summary.object_count;
  json["without_verdict"] = summary.missing_verdict_count;
  AddMetricEstimate("accuracy", summary.accuracy, json);
  AddMetricEstimate("weighted_f1", summary.weighted_f1, json);
  AddMetricEstimate("macro_f1", summary.macro_f1, json);
  if (summary.repeat_count > 1) json["repeats"] = summary.repeat_count;
  if (summary.calibration) {
    json["calibration_error"] = summary.calibration->expected_calibration_error;
    json["unknown_rate"] = summary.calibration->unknown_rate;
  }
  if (summary.explained_variance) json["explained_variance"] = *summary.explained_variance;
  for (const auto& [stage, microseconds] : summary.stage_microseconds)
    json["microseconds"][stage] = microseconds;
  if (summary.folds.size() > 1) json["folds"] = MakeFoldsJson(summary);
  for (const ClassMetrics& metrics : summary.classes) {
    json["classes"].push_back({{"label", metrics.label},
                               {"objects", metrics.object_count},
                               {"precision", metrics.precision},
                               {"recall", metrics.recall},
                               {"f1", metrics.f1}});
  }
  json["confusion"] = summary.confusion;
  return SerializeJson(json);
}

}  // namespace anyview::cli
