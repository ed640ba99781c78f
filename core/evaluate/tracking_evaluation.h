#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/evaluate/sweep_evaluation.h"
#include "core/evaluate/tracking_metrics.h"

// Runs a Tracker over sequences, and scores its tracks in their labelled sweeps.
namespace anyview {

struct CategoryTracking {
  std::string name;
  TrackingMetrics metrics;
};

// The lists have only the categories with a target.
struct TrackingSummary {
  size_t sweep_count = 0;
  size_t labeled_sweep_count = 0;
  std::vector<CategoryTracking> classes;
  std::vector<CategoryTracking> groups;  // By MakeGroupTaxonomy.
};

struct TrackingEvaluation {
  TrackingSummary total;
  std::vector<TrackingSummary> sequences;
};

// Each sequence has all its sweeps, with timestamps, and gets a tracker and a thread of its own.
// Fails if any sweep fails, or if there is no target.
absl::StatusOr<TrackingEvaluation> EvaluateTracking(const std::shared_ptr<const Model>& model,
                                                    std::span<const EvaluationSweeps> sequences,
                                                    const ScoringOptions& options,
                                                    const Execution& execution = {});

}  // namespace anyview
