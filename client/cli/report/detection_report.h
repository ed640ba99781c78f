#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/cli/console.h"
#include "client/cli/json.h"
#include "core/evaluate/sweep_evaluation.h"
#include "core/io/sequence/sequence.h"

// Renders the results of `evaluate` on sequences as text, JSON and HTML.
namespace anyview::cli {

// Returns the metrics, the metrics by range, and the causes of misses. `heading` is that of the
// first column.
std::vector<Table> MakeDetectionTables(const DetectionSummary& summary, const std::string& heading);

std::string DescribeTargets(size_t sweep_count, const ScoringOptions& options);
std::string DescribeCalibration(const DetectionSummary& summary);

// Returns "-" for an absent value.
std::string FormatOptionalMetric(const std::optional<double>& value, int digit_count = 3);

inline Json MakeNullableJson(const std::optional<double>& value) {
  return value ? Json(*value) : Json();
}

// Returns the name of the cause, with spaces for underscores.
std::string FormatMissCause(MissCause cause);

void PrintDetectionTables(const SweepEvaluation& evaluation, const ScoringOptions& options);

// Returns one line. `entries` has one element for each evaluated sweep.
std::string FormatDetectionJson(const SweepEvaluation& evaluation,
                                std::span<const SweepEntry> entries);

// Calls `analyze_sweep` for each error that it draws.
absl::StatusOr<std::string> RenderDetectionHtml(
    const std::string& title, const SweepEvaluation& evaluation, const ScoringOptions& options,
    const std::function<absl::StatusOr<AnalyzedSweep>(size_t index)>& analyze_sweep);

}  // namespace anyview::cli
