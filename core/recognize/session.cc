#include "core/recognize/session.h"

#include <algorithm>
#include <numeric>

#include "core/base/errors.h"
#include "core/base/stage_timer.h"
#include "core/base/status_macros.h"

namespace anyview {
namespace {

// Once a view has ended, the confidence estimates the probability that further views agree.
constexpr float kMinSettledConfidence = 0.98F;

}  // namespace

absl::Status Session::Add(const PointCloud& cloud) {
  ++position_.chunk_count;
  RETURN_IF_ERROR(Validate(cloud));
  if (cloud.points.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(CheckIntensity(*model_, cloud));
  if (model_->needs_pose() && !cloud.pose) {
    return MakeError(reason::kMissingPose,
                     "the model requires the sensor's position, and the points have no pose");
  }
  if (!extractor_) extractor_ = model_->method->CreateExtractor();
  const uint64_t previous_count = input_.used_count();
  extractor_->AddPoints(cloud, input_.points);
  const uint64_t used_count = input_.used_count() - previous_count;
  input_.dropped_count += cloud.size() - used_count;
  if (model_->traits().uses_lattice) {
    input_.low_precision_count += CountLowPrecisionPoints(cloud, model_->lattice_step());
  } else {
    input_.float_spacing = std::min(input_.float_spacing, ComputeFloatSpacing(cloud));
  }
  position_.points_used += used_count;
  position_.points_dropped += cloud.size() - used_count;
  snapshot_.reset();
  StageTimer::EndStage("intake");
  return absl::OkStatus();
}

absl::Status Session::EndView() {
  absl::Status status = ScoreView();
  if (snapshot_) {
    Scores& scores = snapshot_->scores;
    const bool evicted = pool_.Insert(
        {std::move(scores.classes), scores.familiarity, snapshot_->cell_count, view_start_});
    if (evicted) replay_start_ = pool_.oldest_view_start();
  } else if (ShouldSkipView(status)) {
    if (extractor_ || skipped_view_error_.ok()) skipped_view_error_ = status;
    status = absl::OkStatus();
  }
  view_start_ = position_;
  extractor_.reset();
  input_ = {};
  snapshot_.reset();
  early_stopping_ = {};
  point_count_at_last_verdict_ = 0;
  return status;
}

std::optional<Verdict> Session::ComputeInterimVerdict() {
  if (model_->traits().throttles_interim_verdicts && !snapshot_) {
    if (4 * input_.used_count() < 5 * point_count_at_last_verdict_) return std::nullopt;
    point_count_at_last_verdict_ = input_.used_count();
  }
  // More points may resolve an error. If they do not, EndView handles it.
  ScoreView().IgnoreError();
  if (!snapshot_ && pool_.empty()) return std::nullopt;
  const Calibration& calibration = model_->calibration;
  ViewPool::View open_view;
  if (snapshot_) {
    Scores scores = calibration.ComputeEarlyScores(snapshot_->scores);
    open_view = {std::move(scores.classes), scores.familiarity, snapshot_->cell_count};
  }
  Verdict verdict = MakeVerdict(pool_.ComputeMean(snapshot_ ? &open_view : nullptr));
  if (!pool_.empty()) {
    verdict.settled = model_->classes.size() == 1 || verdict.confidence() >= kMinSettledConfidence;
  } else if (snapshot_ && !calibration.early_stopping_weights.empty()) {
    verdict.settled = early_stopping_.Update(*snapshot_, ArgMax(open_view.class_scores),
                                             calibration.early_stopping_weights);
  }
  verdict.settled = verdict.settled && !verdict.unknown;
  return verdict;
}

absl::StatusOr<Verdict> Session::Finish() {
  RETURN_IF_ERROR(EndView());
  if (pool_.empty()) return skipped_view_error_;
  Verdict verdict = MakeVerdict(pool_.ComputeMean(nullptr));
  verdict.settled = true;
  verdict.final = true;
  return verdict;
}

absl::StatusOr<FeatureVector> Session::ExtractFeatures() {
  FeatureVector features = extractor_ ? extractor_->ExtractFeatures() : FeatureVector{};
  RETURN_IF_ERROR(CheckView(*model_, input_, features));
  return features;
}

ViewSnapshot Session::MakeSnapshot(Scores scores, size_t cell_count) const {
  return {std::move(scores), cell_count, input_.points, model_->lattice_step()};
}

size_t Session::bytes() const {
  constexpr size_t kSnapshotBytes = 2048;
  const size_t bytes_per_view = sizeof(ViewPool::View) + model_->classes.size() * sizeof(float);
  return sizeof(Session) + (extractor_ ? extractor_->bytes() + kSnapshotBytes : 0) +
         (pool_.size() + 4) * bytes_per_view;
}

absl::Status Session::ScoreView() {
  if (snapshot_) return absl::OkStatus();
  const absl::StatusOr<FeatureVector> features = ExtractFeatures();
  StageTimer::EndStage("descriptor");
  if (features.ok())
    snapshot_ = MakeSnapshot(model_->ComputeScores(*features), features->cell_count);
  StageTimer::EndStage("classifier");
  return features.status();
}

// A replay starts at a pooled view or at the session's start, so it makes the same decisions.
bool Session::ShouldSkipView(const absl::Status& error) const {
  return NeedsMorePoints(error) || input_.used_count() < kMinPointCountForDiagnosis ||
         (!pool_.empty() && HasReason(error, reason::kWrongScale));
}

Verdict Session::MakeVerdict(const ViewPool::Mean& mean) const {
  const Scores& scores = mean.scores;
  const std::vector<float> probabilities =
      model_->one_class_calibration
          ? std::vector{model_->one_class_calibration->ComputeConfidence(scores.familiarity)}
          : ComputeSoftmax(scores.classes, model_->calibration.inverse_temperature);
  std::vector<size_t> order(probabilities.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, [&](size_t a, size_t b) { return scores.classes[a] > scores.classes[b]; });
  Verdict verdict{.familiarity = scores.familiarity,
                  .points_used = position_.points_used,
                  .points_dropped = position_.points_dropped,
                  .views = static_cast<uint32_t>(mean.view_count),
                  .model = model_->name,
                  .model_version = model_->version};
  // Negated, so that a NaN familiarity is unknown.
  if (!(scores.familiarity >= model_->calibration.unknown_threshold))
    verdict.MarkUnknown(UnknownReason::kUnfamiliar);
  verdict.ranking.reserve(order.size());
  for (const size_t c : order)
    verdict.ranking.push_back({model_->classes[c].label, probabilities[c]});
  return verdict;
}

absl::StatusOr<Verdict> Classify(std::shared_ptr<const Model> model, const PointCloud& cloud) {
  Session session(std::move(model));
  RETURN_IF_ERROR(session.Add(cloud));
  return session.Finish();
}

absl::StatusOr<FeatureVector> ExtractFeatures(std::shared_ptr<const Model> model,
                                              const PointCloud& cloud) {
  Session session(std::move(model));
  RETURN_IF_ERROR(session.Add(cloud));
  return session.ExtractFeatures();
}

}  // namespace anyview
