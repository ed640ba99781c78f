#pragma once

#include <span>
#include <string>

#include "client/cli/console.h"
#include "client/cli/experiments.h"

// Renders the results of `evaluate` as text, JSON and HTML.
namespace anyview::cli {

Table MakeClassMetricsTable(const EvaluationSummary& summary);
Table MakeConfusionTable(const EvaluationSummary& summary);
// One row per trial: the swept options, and then the metrics.
Table MakeTrialTable(const GridExperiment& experiment);

// Prints the trial table, or if no option is swept, the only trial's full summary.
void PrintGridExperiment(const GridExperiment& experiment);

// Returns one line. The key "experiment" is omitted if `experiment_title` is empty.
std::string FormatTrialJson(const GridTrial& trial, const std::string& experiment_title);

std::string RenderEvaluationHtml(const std::string& dataset_path,
                                 std::span<const GridExperiment> experiments);

}  // namespace anyview::cli
