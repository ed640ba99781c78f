#include <fmt/format.h>

#include <algorithm>

#include "client/cli/report/evaluation_report.h"

namespace anyview::cli {
namespace {

// Pairs of column name and cell text.
using NamedCells = std::vector<std::pair<std::string, std::string>>;

std::string FormatMetric(double value) { return fmt::format("{:.3f}", value); }

std::string FormatMetric(const MetricEstimate& estimate) {
  if (!estimate.standard_deviation) return FormatMetric(estimate.mean);
  return fmt::format("{:.3f} ± {:.3f}", estimate.mean, *estimate.standard_deviation);
}

std::vector<std::string> MakeMetricsRow(const std::string& name, size_t object_count,
                                        const auto&... metrics) {
  return {name, std::to_string(object_count), FormatMetric(metrics)...};
}

NamedCells MakeTrialCells(const GridTrial& trial) {
  const EvaluationSummary& summary = trial.summary;
  NamedCells cells = trial.point;
  cells.emplace_back("accuracy", FormatMetric(summary.accuracy));
  cells.emplace_back("macro F1", FormatMetric(summary.macro_f1));
  if (summary.explained_variance)
    cells.emplace_back("explained variance", FormatMetric(*summary.explained_variance));
  for (const auto& [stage, microseconds] : summary.stage_microseconds)
    cells.emplace_back(stage + " µs", fmt::format("{:.0f}", microseconds));
  return cells;
}

void PrintEvaluationSummary(const EvaluationSummary& summary) {
  PrintTable(MakeClassMetricsTable(summary));
  PrintLine("");
  PrintLine("confusion matrix");
  PrintTable(MakeConfusionTable(summary));
  PrintLine("");
  Table table = {{"", "objects", "accuracy", "weighted F1", "macro F1"}};
  const bool has_several_folds = summary.folds.size() > 1;
  if (has_several_folds) {
    for (const FoldMetrics& fold : summary.folds) {
      table.push_back(MakeMetricsRow("fold " + fold.fold, fold.object_count, fold.accuracy,
                                     fold.weighted_f1, fold.macro_f1));
    }
  }
  table.push_back(MakeMetricsRow(has_several_folds ? "mean" : "test", summary.object_count,
                                 summary.accuracy, summary.weighted_f1, summary.macro_f1));
  PrintTable(table);
  if (summary.calibration) {
    PrintLine(fmt::format("calibration error {:.3f}; {:.1f}% flagged unknown",
                          summary.calibration->expected_calibration_error,
                          100 * summary.calibration->unknown_rate));
  }
  if (summary.explained_variance)
    PrintLine("explained variance " + FormatMetric(*summary.explained_variance));
  for (const auto& [stage, microseconds] : summary.stage_microseconds)
    PrintLine(fmt::format("{:>12} {:9.1f} µs an object", stage, microseconds));
}

}  // namespace

Table MakeClassMetricsTable(const EvaluationSummary& summary) {
  Table table = {{"class", "objects", "precision", "recall", "F1"}};
  for (const ClassMetrics& metrics : summary.classes) {
    table.push_back(MakeMetricsRow(metrics.label, metrics.object_count, metrics.precision,
                                   metrics.recall, metrics.f1));
  }
  return table;
}

Table MakeConfusionTable(const EvaluationSummary& summary) {
  Table table = {{"true \\ named"}};
  for (size_t i = 0; i < summary.classes.size(); ++i) {
    table[0].push_back(std::to_string(i + 1));
    table.push_back({fmt::format("{:2} {}", i + 1, summary.classes[i].label)});
    for (const size_t count : summary.confusion[i])
      table.back().push_back(count == 0 ? "." : std::to_string(count));
  }
  return table;
}

Table MakeTrialTable(const GridExperiment& experiment) {
  // Methods have different stages, so the header is the order-preserving union of all rows' names.
  std::vector<NamedCells> rows;
  std::vector<std::string> header;
  for (const GridTrial& trial : experiment.trials) {
    auto insert_position = header.begin();
    for (const auto& [name, text] : rows.emplace_back(MakeTrialCells(trial))) {
      auto column = std::ranges::find(header, name);
      if (column == header.end()) column = header.insert(insert_position, name);
      insert_position = std::next(column);
    }
  }
  Table table = {header};
  for (const NamedCells& row : rows) {
    std::vector<std::string>& cells = table.emplace_back(header.size());
    for (const auto& [name, text] : row)
      cells[std::ranges::find(header, name) - header.begin()] = text;
  }
  return table;
}

void PrintGridExperiment(const GridExperiment& experiment) {
  const GridTrial& first_trial = experiment.trials.front();
  if (first_trial.point.empty()) {
    PrintEvaluationSummary(first_trial.summary);
    return;
  }
  PrintLine(experiment.title);
  PrintTable(MakeTrialTable(experiment), first_trial.point.size());
  PrintLine("");
}

}  // namespace anyview::cli
