#include <fmt/format.h>

#include <algorithm>

#include "client/cli/report/detection_report.h"

namespace anyview::cli {
namespace {

std::vector<std::string> MakeDetectionHeader(const std::string& heading) {
  return {heading,  "targets", "false positives", "AP",           "precision",
          "recall", "F1",      "footprint IoU",   "heading error"};
}

std::vector<std::string> MakeDetectionRow(const std::string& name,
                                          const DetectionMetrics& metrics) {
  return {name,
          std::to_string(metrics.target_count),
          std::to_string(metrics.false_positive_count),
          FormatOptionalMetric(metrics.average_precision),
          FormatOptionalMetric(metrics.precision),
          FormatOptionalMetric(metrics.recall),
          FormatOptionalMetric(metrics.f1),
          FormatOptionalMetric(metrics.median_footprint_iou),
          FormatOptionalMetric(metrics.median_heading_error, 1) +
              (metrics.median_heading_error ? "°" : "")};
}

void PrintDetectionSummary(const DetectionSummary& summary, const std::string& heading) {
  if (summary.categories.empty()) return;
  for (const Table& table : MakeDetectionTables(summary, heading)) {
    PrintLine("");
    PrintTable(table);
  }
  PrintLine("");
  PrintLine(fmt::format("By {}: {}", heading, DescribeCalibration(summary)));
}

}  // namespace

std::string FormatOptionalMetric(const std::optional<double>& value, int digit_count) {
  return value ? fmt::format("{:.{}f}", *value, digit_count) : "-";
}

std::string FormatMissCause(MissCause cause) {
  std::string name(kMissCauseNames[static_cast<size_t>(cause)]);
  std::ranges::replace(name, '_', ' ');
  return name;
}

std::vector<Table> MakeDetectionTables(const DetectionSummary& summary,
                                       const std::string& heading) {
  Table totals = {MakeDetectionHeader(heading)};
  Table bands = {MakeDetectionHeader(heading + " and range")};
  Table misses = {{"misses by " + heading}};
  for (size_t i = 0; i < kMissCauseNames.size(); ++i)
    misses[0].push_back(FormatMissCause(static_cast<MissCause>(i)));
  for (const CategoryMetrics& category : summary.categories) {
    totals.push_back(MakeDetectionRow(category.name, category.metrics));
    for (const auto& [min_range, max_range, metrics] : category.bands) {
      if (metrics.target_count + metrics.false_positive_count == 0) continue;
      bands.push_back(MakeDetectionRow(
          fmt::format("{}, {:g}-{:g} m", category.name, min_range, max_range), metrics));
    }
    misses.push_back({category.name});
    for (const size_t count : category.metrics.miss_counts)
      misses.back().push_back(std::to_string(count));
  }
  return {totals, bands, misses};
}

std::string DescribeTargets(size_t sweep_count, const ScoringOptions& options) {
  return fmt::format("{} labelled sweep{}. Targets have at least {} points and are within {:g} m.",
                     sweep_count, sweep_count == 1 ? "" : "s", options.min_point_count,
                     std::min(options.max_range, options.region.max_range));
}

std::string DescribeCalibration(const DetectionSummary& summary) {
  if (!summary.calibration_error) return "no detection_score is above 0.1.";
  return fmt::format("detection_score has a calibration error of {:.3f}.",
                     *summary.calibration_error);
}

void PrintDetectionTables(const SweepEvaluation& evaluation, const ScoringOptions& options) {
  PrintLine(DescribeTargets(evaluation.class_matches.size(), options));
  PrintDetectionSummary(evaluation.classes, "class");
  PrintDetectionSummary(evaluation.groups, "group");
}

}  // namespace anyview::cli
