#include "core/evaluate/sweep_evaluation.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/detect/find_objects.h"

namespace anyview {
namespace {

constexpr Reason kNoTargetsReason{"NO_TARGETS", absl::StatusCode::kInvalidArgument};

}  // namespace

absl::Status MakeNoTargetsError(const ScoringOptions& options) {
  return MakeError(kNoTargetsReason,
                   "no box in the labelled region has at least {} points and is within {} m",
                   options.min_point_count, std::min(options.max_range, options.region.max_range));
}

absl::StatusOr<AnalyzedSweep> AnalyzeSweep(const std::shared_ptr<const Model>& model,
                                           const EvaluationSweeps& sweeps, size_t index) {
  ASSIGN_OR_RETURN(LabeledSweep sweep, sweeps.load(index));
  // With every cluster returned, a fragmented object is distinguishable from removed ground.
  absl::StatusOr<Findings> findings = FindObjects(model, sweep.cloud, {.min_points = 1});
  if (!findings.ok()) return AnnotateStatus(sweep.info.name, findings.status());
  RETURN_IF_ERROR(CheckBoxesAreNearSweep(sweep));
  return AnalyzedSweep{std::move(sweep), *std::move(findings)};
}

absl::StatusOr<SweepEvaluation> EvaluateSweeps(const std::shared_ptr<const Model>& model,
                                               const EvaluationSweeps& sweeps,
                                               const ScoringOptions& options,
                                               const Execution& execution) {
  const Taxonomy classes = MakeClassTaxonomy(sweeps.labels);
  const Taxonomy groups = MakeGroupTaxonomy();
  std::vector<SweepMatches> class_matches(sweeps.count);
  std::vector<SweepMatches> group_matches(sweeps.count);
  std::vector<absl::Status> statuses(sweeps.count);
  // Only later sweeps are skipped after a failure, so the first error is deterministic.
  std::atomic<size_t> failed_index = sweeps.count;
  execution.ForEach("detecting", sweeps.count, [&](size_t i) {
    if (i > failed_index) return;
    const absl::StatusOr<AnalyzedSweep> analyzed = AnalyzeSweep(model, sweeps, i);
    if (!analyzed.ok()) {
      statuses[i] = analyzed.status();
      failed_index = i;
      return;
    }
    class_matches[i] = MatchDetections(analyzed->sweep, analyzed->findings, classes, options);
    group_matches[i] = MatchDetections(analyzed->sweep, analyzed->findings, groups, options);
  });
  for (const absl::Status& status : statuses) RETURN_IF_ERROR(status);

  const double max_range = std::min(options.max_range, options.region.max_range);
  SweepEvaluation evaluation{.classes = SummarizeDetections(class_matches, classes, max_range),
                             .groups = SummarizeDetections(group_matches, groups, max_range)};
  if (evaluation.classes.categories.empty()) return MakeNoTargetsError(options);
  evaluation.class_matches = std::move(class_matches);
  return evaluation;
}

std::vector<DetectionError> SelectWorstErrors(std::span<const SweepMatches> sweeps,
                                              std::optional<MissCause> miss_cause,
                                              size_t max_count) {
  std::vector<DetectionError> errors;
  for (size_t i = 0; i < sweeps.size(); ++i) {
    for (const TargetRecord& target : sweeps[i].targets) {
      if (!miss_cause || target.miss_cause != miss_cause) continue;
      errors.push_back(
          {miss_cause, i, target.box_index, target.range, static_cast<double>(target.point_count)});
    }
    for (const DetectionRecord& detection : sweeps[i].detections) {
      if (miss_cause || !detection.is_reported || detection.is_true_positive) continue;
      errors.push_back({miss_cause, i, detection.cluster_index, detection.range, detection.score});
    }
  }
  std::ranges::stable_sort(errors, std::greater(), &DetectionError::severity);
  errors.resize(std::min(errors.size(), max_count));
  return errors;
}

}  // namespace anyview
