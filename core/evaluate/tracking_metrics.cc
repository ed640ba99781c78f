#include "core/evaluate/tracking_metrics.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "core/evaluate/detection_metrics.h"
#include "core/track/assignment.h"

namespace anyview {
namespace {

// In metres per second.
constexpr double kMinMovingSpeed = 1;
constexpr double kMaxStationarySpeed = 0.2;

}  // namespace

void TrackingMetrics::Add(const TrackingMetrics& other) {
  target_count += other.target_count;
  true_positive_count += other.true_positive_count;
  false_positive_count += other.false_positive_count;
  id_true_positive_count += other.id_true_positive_count;
  id_switches.insert(id_switches.end(), other.id_switches.begin(), other.id_switches.end());
  velocity_errors.insert(velocity_errors.end(), other.velocity_errors.begin(),
                         other.velocity_errors.end());
  stationary_count += other.stationary_count;
  reported_moving_count += other.reported_moving_count;
}

std::optional<double> TrackingMetrics::ComputePrecision() const {
  return DivideUnlessZero(true_positive_count, true_positive_count + false_positive_count);
}

std::optional<double> TrackingMetrics::ComputeRecall() const {
  return DivideUnlessZero(true_positive_count, target_count);
}

std::optional<double> TrackingMetrics::ComputeF1() const {
  return DivideUnlessZero(2 * true_positive_count,
                          target_count + true_positive_count + false_positive_count);
}

std::optional<double> TrackingMetrics::ComputeMota() const {
  const auto error_count = static_cast<double>(false_positive_count + id_switches.size());
  return DivideUnlessZero(static_cast<double>(true_positive_count) - error_count, target_count);
}

std::optional<double> TrackingMetrics::ComputeIdf1() const {
  return DivideUnlessZero(2 * id_true_positive_count,
                          target_count + true_positive_count + false_positive_count);
}

std::optional<double> TrackingMetrics::ComputeMedianVelocityError() const {
  return ComputeInterpolatedMedian(velocity_errors);
}

std::optional<double> TrackingMetrics::ComputeMovingFraction() const {
  return DivideUnlessZero(reported_moving_count, stationary_count);
}

TrackingScorer::TrackingScorer(Taxonomy taxonomy, const ScoringOptions& options)
    : taxonomy_(std::move(taxonomy)), options_(options), metrics_(taxonomy_.categories.size()) {}

size_t TrackingScorer::FindOrAddObject(const std::string& track) {
  const size_t index = track.empty()
                           ? objects_.size()
                           : object_indices_.try_emplace(track, objects_.size()).first->second;
  if (index == objects_.size()) objects_.emplace_back();
  return index;
}

void TrackingScorer::AddSweep(const LabeledSweep& sweep, const Pose& pose, double timestamp,
                              std::span<const Track> tracks) {
  std::vector<MatchableBox> boxes = MakeMatchableBoxes(sweep, {.pose = pose}, taxonomy_, options_);
  std::vector<Track> ranked(tracks.begin(), tracks.end());
  std::ranges::stable_sort(ranked, std::greater(), &Track::detection_score);
  for (size_t i = 0; i < ranked.size(); ++i) {
    const int category = taxonomy_.FindCategory(ranked[i].label);
    if (ranked[i].unknown || category < 0) continue;
    const Vec3& center = ranked[i].estimated_box.centre;
    if (MatchableBox* box = FindNearestUnmatchedBox(boxes, category, center)) {
      box->detection_index = i;
    } else if (FindFalsePositiveRange(sweep.info, pose, options_, boxes, center)) {
      ++metrics_[category].false_positive_count;
    }
  }
  for (size_t i = 0; i < boxes.size(); ++i) {
    const LabeledBox& labeled = sweep.info.boxes[i];
    const MatchableBox& box = boxes[i];
    LabeledObject& object = objects_[FindOrAddObject(labeled.track)];
    object.annotations.push_back({timestamp, box.box.centre});
    if (!box.target) continue;
    TrackingMetrics& metrics = metrics_[box.category];
    ++metrics.target_count;
    if (!box.detection_index) continue;
    ++metrics.true_positive_count;
    const Track& track = ranked[*box.detection_index];
    object.annotations.back().match = {box.category, track.id, track.velocity};
    if (const uint64_t previous_id = std::exchange(object.last_track_id, track.id);
        previous_id != 0 && previous_id != track.id) {
      metrics.id_switches.push_back(
          {sweep.info.name, labeled.source, labeled.label, labeled.track, previous_id, track.id});
    }
  }
}

std::vector<TrackingMetrics> TrackingScorer::ComputeMetrics() const {
  std::vector<TrackingMetrics> metrics = metrics_;
  AddVelocityErrors(metrics);
  for (size_t category = 0; category < metrics.size(); ++category)
    metrics[category].id_true_positive_count = CountIdTruePositives(static_cast<int>(category));
  return metrics;
}

// An object's true velocity is the central difference of its annotations.
void TrackingScorer::AddVelocityErrors(std::vector<TrackingMetrics>& metrics) const {
  for (const LabeledObject& object : objects_) {
    for (size_t i = 1; i + 1 < object.annotations.size(); ++i) {
      const std::optional<TrackMatch>& match = object.annotations[i].match;
      const Annotation& before = object.annotations[i - 1];
      const Annotation& after = object.annotations[i + 1];
      if (!match || after.timestamp <= before.timestamp) continue;
      const Vec3 velocity =
          (after.center - before.center) * (1 / (after.timestamp - before.timestamp));
      TrackingMetrics& totals = metrics[match->category];
      if (const double speed = ComputeHorizontalLength(velocity); speed > kMinMovingSpeed) {
        totals.velocity_errors.push_back(ComputeHorizontalLength(velocity - match->velocity));
      } else if (speed < kMaxStationarySpeed) {
        ++totals.stationary_count;
        totals.reported_moving_count += ComputeHorizontalLength(match->velocity) > kMinMovingSpeed;
      }
    }
  }
}

size_t TrackingScorer::CountIdTruePositives(int category) const {
  std::map<uint64_t, uint32_t> columns;  // By track id.
  std::vector<AssignmentEdge> edges;
  for (uint32_t row = 0; row < objects_.size(); ++row) {
    std::map<uint32_t, double> match_counts;  // By column.
    for (const Annotation& annotation : objects_[row].annotations) {
      if (annotation.match && annotation.match->category == category)
        ++match_counts[columns.try_emplace(annotation.match->track_id, columns.size())
                           .first->second];
    }
    for (const auto& [column, count] : match_counts) edges.push_back({row, column, count});
  }
  const std::vector<int> assignment = SolveAssignment(objects_.size(), columns.size(), edges);
  size_t count = 0;
  for (const AssignmentEdge& edge : edges) {
    if (std::cmp_equal(assignment[edge.row], edge.column)) count += static_cast<size_t>(edge.gain);
  }
  return count;
}

}  // namespace anyview
