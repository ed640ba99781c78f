#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/parallel.h"
#include "core/evaluate/detection_metrics.h"
#include "core/recognize/model.h"

// Runs a model on labelled sweeps, and scores its detections.
namespace anyview {

// Sweeps that are loaded on demand.
struct EvaluationSweeps {
  size_t count = 0;
  std::set<std::string> labels;                                    // Of all their boxes.
  std::function<absl::StatusOr<LabeledSweep>(size_t index)> load;  // Must be thread-safe.
};

struct SweepEvaluation {
  DetectionSummary classes;
  DetectionSummary groups;                  // By MakeGroupTaxonomy; may have no categories.
  std::vector<SweepMatches> class_matches;  // One for each sweep.
};

struct AnalyzedSweep {
  LabeledSweep sweep;
  Findings findings;  // Includes the clusters for which HasDefaultMinPoints is false.
};

absl::Status MakeNoTargetsError(const ScoringOptions& options);

// Loads a sweep, checks its boxes and runs FindObjects without its pose. Errors name the sweep.
absl::StatusOr<AnalyzedSweep> AnalyzeSweep(const std::shared_ptr<const Model>& model,
                                           const EvaluationSweeps& sweeps, size_t index);

// Holds one sweep's points per thread. Fails if any sweep fails, or if there is no target.
absl::StatusOr<SweepEvaluation> EvaluateSweeps(const std::shared_ptr<const Model>& model,
                                               const EvaluationSweeps& sweeps,
                                               const ScoringOptions& options,
                                               const Execution& execution = {});

// A missed target or a reported false positive.
struct DetectionError {
  std::optional<MissCause> miss_cause;  // Absent for a false positive.
  size_t sweep_index = 0;
  size_t object_index = 0;  // Into SweepInfo::boxes for a miss, and otherwise Scene::clusters.
  double range = 0;
  double severity = 0;  // The point count of a miss, or the score of a false positive.
};

// Returns up to `max_count` errors by descending severity: the misses with `miss_cause`, or the
// false positives if it is absent.
std::vector<DetectionError> SelectWorstErrors(std::span<const SweepMatches> sweeps,
                                              std::optional<MissCause> miss_cause,
                                              size_t max_count);

}  // namespace anyview
