#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/evaluate/detection_matching.h"
#include "core/track/track.h"

// CLEAR MOT (Bernardin and Stiefelhagen) and identity metrics (Ristani et al.): see
// docs/sweep-evaluation.md.
namespace anyview {

struct IdSwitch {
  std::string sweep_name;
  std::string source;  // LabeledBox::source.
  std::string label;
  std::string track;  // LabeledBox::track.
  uint64_t previous_id = 0;
  uint64_t id = 0;
};

// The totals of one category, which can be added over sequences. A ratio is absent if its
// denominator is 0.
struct TrackingMetrics {
  void Add(const TrackingMetrics& other);

  std::optional<double> ComputePrecision() const;
  std::optional<double> ComputeRecall() const;
  std::optional<double> ComputeF1() const;
  std::optional<double> ComputeMota() const;
  std::optional<double> ComputeIdf1() const;
  std::optional<double> ComputeMedianVelocityError() const;
  std::optional<double> ComputeMovingFraction() const;

  size_t target_count = 0;
  size_t true_positive_count = 0;
  size_t false_positive_count = 0;
  // The true positives that agree with the best one-to-one assignment of ids to objects.
  size_t id_true_positive_count = 0;
  std::vector<IdSwitch> id_switches;
  std::vector<double> velocity_errors;  // Of the matches with moving targets, in m/s.
  size_t stationary_count = 0;          // Of the matches with stationary targets.
  size_t reported_moving_count = 0;     // Of those.
};

// Scores the tracks of one sequence.
class TrackingScorer {
 public:
  TrackingScorer(Taxonomy taxonomy, const ScoringOptions& options);

  // Call it for each labelled sweep, in order. `pose` maps the sensor's frame to that of `tracks`.
  void AddSweep(const LabeledSweep& sweep, const Pose& pose, double timestamp,
                std::span<const Track> tracks);

  // Returns one element for each category of the taxonomy.
  std::vector<TrackingMetrics> ComputeMetrics() const;

 private:
  struct TrackMatch {
    int category = 0;
    uint64_t track_id = 0;
    Vec3 velocity;
  };
  struct Annotation {
    double timestamp = 0;
    Vec3 center;
    std::optional<TrackMatch> match;  // Only for a target.
  };
  struct LabeledObject {
    std::vector<Annotation> annotations;
    uint64_t last_track_id = 0;
  };

  // A box without a track is an object of its own.
  size_t FindOrAddObject(const std::string& track);
  void AddVelocityErrors(std::vector<TrackingMetrics>& metrics) const;
  size_t CountIdTruePositives(int category) const;

  Taxonomy taxonomy_;
  ScoringOptions options_;
  std::vector<TrackingMetrics> metrics_;
  std::vector<LabeledObject> objects_;
  std::map<std::string, size_t> object_indices_;  // By LabeledBox::track.
};

}  // namespace anyview
