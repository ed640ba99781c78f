#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "core/evaluate/parameter_grid.h"
#include "core/evaluate/summary.h"

namespace anyview::cli {

// One setting of the options that `evaluate` tests.
struct GridTrial {
  GridPoint point;            // The values of the swept options, by flag name without dashes.
  EvaluationOptions options;  // With those values applied.
  EvaluationSummary summary;  // Set once the trial has run.
};

struct GridExperiment {
  std::string title;
  std::vector<GridTrial> trials;  // Not empty.
};

// Returns the five experiments of --paper, or else one, which has a single trial unless --sweep is
// given. Validates the options of every trial.
absl::StatusOr<std::vector<GridExperiment>> PlanExperiments(const EvaluateArguments& arguments);

}  // namespace anyview::cli
