#include "client/cli/json.h"
#include "client/cli/report/detection_report.h"

namespace anyview::cli {
namespace {

Json MakeDetectionMetricsJson(const DetectionMetrics& metrics) {
  Json json = {{"targets", metrics.target_count},
               {"false_positives", metrics.false_positive_count},
               {"ap", MakeNullableJson(metrics.average_precision)},
               {"precision", MakeNullableJson(metrics.precision)},
               {"recall", MakeNullableJson(metrics.recall)},
               {"f1", MakeNullableJson(metrics.f1)},
               {"footprint_iou", MakeNullableJson(metrics.median_footprint_iou)},
               {"heading_error", MakeNullableJson(metrics.median_heading_error)}};
  for (size_t i = 0; i < kMissCauseNames.size(); ++i)
    json["misses"][std::string(kMissCauseNames[i])] = metrics.miss_counts[i];
  return json;
}

Json MakeCategoriesJson(const DetectionSummary& summary) {
  Json categories = Json::object();
  for (const CategoryMetrics& category : summary.categories) {
    Json json = MakeDetectionMetricsJson(category.metrics);
    for (const RangeBandMetrics& band : category.bands) {
      Json band_json = {{"min_range", band.min_range}, {"max_range", band.max_range}};
      band_json.update(MakeDetectionMetricsJson(band.metrics));
      json["ranges"].push_back(std::move(band_json));
    }
    categories[category.name] = std::move(json);
  }
  return categories;
}

}  // namespace

std::string FormatDetectionJson(const SweepEvaluation& evaluation,
                                std::span<const SweepEntry> entries) {
  Json misses = Json::array();
  for (size_t i = 0; i < entries.size(); ++i) {
    for (const TargetRecord& target : evaluation.class_matches[i].targets) {
      if (!target.miss_cause) continue;
      const LabeledBox& box = entries[i].info.boxes[target.box_index];
      misses.push_back({{"file", entries[i].info.name},
                        {"source", box.source},
                        {"label", box.label},
                        {"range", target.range},
                        {"points", target.point_count},
                        {"cause", kMissCauseNames[static_cast<size_t>(*target.miss_cause)]}});
    }
  }
  return SerializeJson({{"sweeps", entries.size()},
                        {"classes", MakeCategoriesJson(evaluation.classes)},
                        {"groups", MakeCategoriesJson(evaluation.groups)},
                        {"calibration_error",
                         {{"classes", MakeNullableJson(evaluation.classes.calibration_error)},
                          {"groups", MakeNullableJson(evaluation.groups.calibration_error)}}},
                        {"misses", std::move(misses)}});
}

}  // namespace anyview::cli
