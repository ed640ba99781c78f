#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/recognize/early_stopping.h"
#include "core/recognize/model.h"
#include "core/recognize/verdict.h"
#include "core/recognize/view_checks.h"
#include "core/recognize/view_pool.h"

namespace anyview {

// Classifies one object from one or more views. It is the only path from points to a verdict. The
// final verdict does not depend on the order or chunking of a view's points. Not thread-safe.
class Session {
 public:
  // `pool` holds the earlier views, if it resumes another session on the same model.
  explicit Session(std::shared_ptr<const Model> model, ViewPool pool = {})
      : model_(std::move(model)), pool_(std::move(pool)) {}

  // Adds a chunk of points to the current view. Features are not computed until they are needed.
  absl::Status Add(const PointCloud& cloud);

  // Adds the current view's scores to the pool (see ViewPool) and starts a new view.
  //
  // A view that cannot be classified is skipped if it has too few points, or if its scale is wrong
  // and an earlier view was pooled; Finish reports the error if no view was ever pooled. Other
  // errors are returned here.
  absl::Status EndView();

  // Returns the verdict on all points so far, or nullopt if they do not allow one yet or it is
  // throttled (see MethodTraits).
  std::optional<Verdict> ComputeInterimVerdict();

  // Ends the current view and returns the final verdict.
  absl::StatusOr<Verdict> Finish();

  // Returns the features of the current view. The model needs no classifier or classes.
  absl::StatusOr<FeatureVector> ExtractFeatures();

  // Combines the arguments with the current view's point statistics.
  ViewSnapshot MakeSnapshot(Scores scores, size_t cell_count) const;

  const Model& model() const { return *model_; }
  const ViewPool& pool() const { return pool_; }
  uint64_t points_used() const { return position_.points_used; }
  uint64_t points_dropped() const { return position_.points_dropped; }

  // The input before this position no longer affects any verdict, except for its point counts: a
  // new session that receives the rest gives the same verdicts from the current view on. It only
  // advances, in EndView.
  const SessionPosition& replay_start() const { return replay_start_; }

  // Approximate memory use.
  size_t bytes() const;

 private:
  // Sets `snapshot_` if the current view can be classified, and otherwise returns the cause.
  absl::Status ScoreView();
  bool ShouldSkipView(const absl::Status& error) const;
  Verdict MakeVerdict(const ViewPool::Mean& mean) const;

  std::shared_ptr<const Model> model_;
  SessionPosition position_;
  SessionPosition replay_start_;
  ViewPool pool_;
  absl::Status skipped_view_error_;  // Of the most recent skipped view that had points.

  // The current view.
  SessionPosition view_start_;
  std::unique_ptr<FeatureExtractor> extractor_;  // Null until it has points.
  InputStatistics input_;
  std::optional<ViewSnapshot> snapshot_;  // Reset when points are added.
  EarlyStoppingRule early_stopping_;
  uint64_t point_count_at_last_verdict_ = 0;
};

// Returns the final verdict of a session with the single view `cloud`.
absl::StatusOr<Verdict> Classify(std::shared_ptr<const Model> model, const PointCloud& cloud);

// Returns the features of the single view `cloud`.
absl::StatusOr<FeatureVector> ExtractFeatures(std::shared_ptr<const Model> model,
                                              const PointCloud& cloud);

}  // namespace anyview
