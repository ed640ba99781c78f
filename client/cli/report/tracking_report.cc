#include "client/cli/report/tracking_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/cli/json.h"
#include "client/cli/report/detection_report.h"
#include "client/cli/report/html.h"
#include "client/cli/report/plot.h"

namespace anyview::cli {
namespace {

// Adds the header if `table` is empty.
void AddTrackingRows(std::span<const CategoryTracking> categories, const std::string& heading,
                     const std::string& suffix, Table& table) {
  if (table.empty()) {
    table.push_back({heading, "targets", "false positives", "id switches", "MOTA", "IDF1", "recall",
                     "F1", "velocity error", "stationary as moving"});
  }
  for (const auto& [name, metrics] : categories) {
    const std::optional<double> velocity_error = metrics.ComputeMedianVelocityError();
    table.push_back(
        {name + suffix, std::to_string(metrics.target_count),
         std::to_string(metrics.false_positive_count), std::to_string(metrics.id_switches.size()),
         FormatOptionalMetric(metrics.ComputeMota()), FormatOptionalMetric(metrics.ComputeIdf1()),
         FormatOptionalMetric(metrics.ComputeRecall()), FormatOptionalMetric(metrics.ComputeF1()),
         FormatOptionalMetric(velocity_error, 2) + (velocity_error ? " m/s" : ""),
         fmt::format("{} of {}", metrics.reported_moving_count, metrics.stationary_count)});
  }
}

std::vector<Table> MakeTrackingTables(const TrackingEvaluation& evaluation,
                                      std::span<const std::string> names) {
  const TrackingSummary& total = evaluation.total;
  std::vector<Table> tables(3);
  AddTrackingRows(total.classes, "class", "", tables[0]);
  AddTrackingRows(total.groups, "group", "", tables[1]);
  for (size_t i = 0; names.size() > 1 && i < names.size(); ++i)
    AddTrackingRows(evaluation.sequences[i].classes, "class and sequence", ", " + names[i],
                    tables[2]);
  std::erase_if(tables, [](const Table& table) { return table.size() < 2; });
  return tables;
}

std::string DescribeTrackedSweeps(const TrackingSummary& summary, const ScoringOptions& options) {
  return fmt::format("Tracked {} sweeps. Scored {}", summary.sweep_count,
                     DescribeTargets(summary.labeled_sweep_count, options));
}

Json MakeTrackingCategoriesJson(std::span<const CategoryTracking> categories) {
  Json json = Json::object();
  for (const auto& [name, metrics] : categories) {
    json[name] = {{"targets", metrics.target_count},
                  {"false_positives", metrics.false_positive_count},
                  {"precision", MakeNullableJson(metrics.ComputePrecision())},
                  {"recall", MakeNullableJson(metrics.ComputeRecall())},
                  {"f1", MakeNullableJson(metrics.ComputeF1())},
                  {"id_switches", metrics.id_switches.size()},
                  {"mota", MakeNullableJson(metrics.ComputeMota())},
                  {"idf1", MakeNullableJson(metrics.ComputeIdf1())},
                  {"velocity_error", MakeNullableJson(metrics.ComputeMedianVelocityError())},
                  {"moving_fraction", MakeNullableJson(metrics.ComputeMovingFraction())}};
  }
  return json;
}

Json MakeTrackingSummaryJson(const TrackingSummary& summary) {
  return {{"sweeps", summary.labeled_sweep_count},
          {"tracked_sweeps", summary.sweep_count},
          {"classes", MakeTrackingCategoriesJson(summary.classes)},
          {"groups", MakeTrackingCategoriesJson(summary.groups)}};
}

Plot MakeVelocityErrorPlot(std::span<const CategoryTracking> categories) {
  constexpr size_t kMaxPercentile = 95;
  Plot plot{.x_label = "velocity error (m/s)", .y_label = "fraction of matches"};
  for (const auto& [name, metrics] : categories) {
    std::vector<double> errors = metrics.velocity_errors;
    if (errors.empty()) continue;
    std::ranges::sort(errors);
    Series series{.color_index = plot.series.size(), .label = name};
    for (size_t percentile = 0; percentile <= kMaxPercentile; ++percentile) {
      series.x.push_back(errors[percentile * errors.size() / 100]);
      series.y.push_back(static_cast<double>(percentile) / 100);
    }
    plot.series.push_back(std::move(series));
  }
  return plot;
}

}  // namespace

void PrintTrackingTables(const TrackingEvaluation& evaluation, std::span<const std::string> names,
                         const ScoringOptions& options) {
  PrintLine(DescribeTrackedSweeps(evaluation.total, options));
  for (const Table& table : MakeTrackingTables(evaluation, names)) {
    PrintLine("");
    PrintTable(table);
  }
}

std::string FormatTrackingJson(const TrackingEvaluation& evaluation,
                               std::span<const std::string> names) {
  Json json = MakeTrackingSummaryJson(evaluation.total);
  for (size_t i = 0; i < names.size(); ++i) {
    Json sequence = {{"sequence", names[i]}};
    sequence.update(MakeTrackingSummaryJson(evaluation.sequences[i]));
    json["sequences"].push_back(std::move(sequence));
  }
  json["id_switches"] = Json::array();
  for (const CategoryTracking& category : evaluation.total.classes) {
    for (const IdSwitch& change : category.metrics.id_switches) {
      json["id_switches"].push_back({{"file", change.sweep_name},
                                     {"source", change.source},
                                     {"label", change.label},
                                     {"track", change.track},
                                     {"previous_track_id", change.previous_id},
                                     {"track_id", change.id}});
    }
  }
  return SerializeJson(json);
}

std::string RenderTrackingHtml(const std::string& title, const TrackingEvaluation& evaluation,
                               std::span<const std::string> names, const ScoringOptions& options) {
  constexpr size_t kMaxListedSwitchCount = 50;  // For each class.
  HtmlPage page(title);
  page.AddSection("Tracking", DescribeTrackedSweeps(evaluation.total, options));
  for (const Table& table : MakeTrackingTables(evaluation, names)) page.AddTable(table);
  if (const Plot plot = MakeVelocityErrorPlot(evaluation.total.classes); !plot.series.empty()) {
    page.AddFigure(plot.RenderSvg(),
                   "Cumulative distribution of the velocity error of moving targets, up to the "
                   "95th percentile.");
  }
  Table switches = {{"sweep", "class", "labelled track", "previous id", "new id"}};
  for (const CategoryTracking& category : evaluation.total.classes) {
    const std::span<const IdSwitch> all = category.metrics.id_switches;
    for (const IdSwitch& change : all.first(std::min(all.size(), kMaxListedSwitchCount))) {
      switches.push_back({change.sweep_name, change.label, change.track,
                          std::to_string(change.previous_id), std::to_string(change.id)});
    }
  }
  if (switches.size() > 1) {
    page.AddSection("Id switches", fmt::format("Up to {} for each class.", kMaxListedSwitchCount));
    page.AddTable(switches);
  }
  return page.Render();
}

}  // namespace anyview::cli
