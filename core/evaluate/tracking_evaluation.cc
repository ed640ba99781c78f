#include "core/evaluate/tracking_evaluation.h"

#include <set>
#include <utility>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/track/tracker.h"

namespace anyview {
namespace {

std::vector<CategoryTracking> NameCategories(const Taxonomy& taxonomy,
                                             std::vector<TrackingMetrics> metrics) {
  std::vector<CategoryTracking> categories;
  categories.reserve(metrics.size());
  for (size_t i = 0; i < metrics.size(); ++i)
    categories.push_back({taxonomy.categories[i], std::move(metrics[i])});
  return categories;
}

// The result has every category of both taxonomies.
absl::StatusOr<TrackingSummary> ScoreSequence(const std::shared_ptr<const Model>& model,
                                              const EvaluationSweeps& sweeps,
                                              const Taxonomy& classes,
                                              const ScoringOptions& options) {
  const Taxonomy groups = MakeGroupTaxonomy();
  TrackingScorer class_scorer(classes, options);
  TrackingScorer group_scorer(groups, options);
  TrackingSummary summary{.sweep_count = sweeps.count};
  ASSIGN_OR_RETURN(Tracker tracker, Tracker::Create(model));
  for (size_t i = 0; i < sweeps.count; ++i) {
    ASSIGN_OR_RETURN(const LabeledSweep sweep, sweeps.load(i));
    const SweepInfo& info = sweep.info;
    Sweep input{.timestamp = info.timestamp.value(), .chunks = {sweep.cloud}};
    input.chunks[0].pose = info.pose;
    const absl::StatusOr<TrackUpdate> update = tracker.Update(input);
    if (!update.ok()) return AnnotateStatus(info.name, update.status());
    if (!info.is_labeled) continue;
    RETURN_IF_ERROR(CheckBoxesAreNearSweep(sweep));
    ++summary.labeled_sweep_count;
    for (TrackingScorer* scorer : {&class_scorer, &group_scorer})
      scorer->AddSweep(sweep, update->sensors.at(0).pose, input.timestamp, update->tracks);
  }
  summary.classes = NameCategories(classes, class_scorer.ComputeMetrics());
  summary.groups = NameCategories(groups, group_scorer.ComputeMetrics());
  return summary;
}

void AddCategories(const std::vector<CategoryTracking>& categories,
                   std::vector<CategoryTracking>& totals) {
  totals.resize(categories.size());
  for (size_t i = 0; i < categories.size(); ++i) {
    totals[i].name = categories[i].name;
    totals[i].metrics.Add(categories[i].metrics);
  }
}

void RemoveCategoriesWithoutTargets(TrackingSummary& summary) {
  for (std::vector<CategoryTracking>* categories : {&summary.classes, &summary.groups}) {
    std::erase_if(*categories, [](const CategoryTracking& category) {
      return category.metrics.target_count == 0;
    });
  }
}

}  // namespace

absl::StatusOr<TrackingEvaluation> EvaluateTracking(const std::shared_ptr<const Model>& model,
                                                    std::span<const EvaluationSweeps> sequences,
                                                    const ScoringOptions& options,
                                                    const Execution& execution) {
  std::set<std::string> labels;
  for (const EvaluationSweeps& sweeps : sequences)
    labels.insert(sweeps.labels.begin(), sweeps.labels.end());
  const Taxonomy classes = MakeClassTaxonomy(labels);
  std::vector<absl::StatusOr<TrackingSummary>> results(sequences.size());
  execution.ForEach("tracking", sequences.size(), [&](size_t i) {
    results[i] = ScoreSequence(model, sequences[i], classes, options);
  });
  TrackingEvaluation evaluation;
  TrackingSummary& total = evaluation.total;
  for (absl::StatusOr<TrackingSummary>& result : results) {
    ASSIGN_OR_RETURN(TrackingSummary summary, std::move(result));
    total.sweep_count += summary.sweep_count;
    total.labeled_sweep_count += summary.labeled_sweep_count;
    AddCategories(summary.classes, total.classes);
    AddCategories(summary.groups, total.groups);
    RemoveCategoriesWithoutTargets(summary);
    evaluation.sequences.push_back(std::move(summary));
  }
  RemoveCategoriesWithoutTargets(total);
  if (total.classes.empty()) return MakeNoTargetsError(options);
  return evaluation;
}

}  // namespace anyview
