#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/recognize/session.h"
#include "core/track/counting.h"
#include "core/track/motion_filter.h"
#include "core/track/sensor_view.h"

namespace anyview {

// Everything that is known of one object. Times are on the tracker's clock.
//
// A track is tentative until it is classified, or until it has moved in front of a fixed sensor.
// That confirms it, and gives it an id. It coasts while it is not seen, and ends when it has been
// missed for long enough; an occluded track is not missed.
struct ObjectTrack {
  explicit ObjectTrack(std::shared_ptr<const Model> model) : session(std::move(model)) {}

  // Starts a track at `observation`.
  static ObjectTrack Create(std::shared_ptr<const Model> model, const Observation& observation,
                            const SensorView& view, double time);

  // Forgets the evidence of its class, and uses `model` from now on.
  void ResetClass(std::shared_ptr<const Model> model);

  // Returns the box that is expected `seconds` from now.
  Box PredictBox(double seconds = 0) const;
  void Predict(double seconds, bool is_frame_at_rest);

  // Returns the distance from the box's centre beyond which no observation matches.
  double ComputeGateRadius() const;
  // Returns the log-likelihood ratio of `observation` being this object and not a new one.
  double ComputeMatchGain(const Observation& observation, const Vec3& sensor) const;

  // Updates the motion, the shape and the class.
  void Correct(const Observation& observation, const SensorView& view, double time);
  // Records a sweep without a match, `seconds` after the previous one.
  void Miss(double visibility, double seconds);

  // Whether the detector should be offered its predicted box.
  bool IsCertain() const;
  bool HasEnded(double time) const;
  // Whether it belongs in the sweep's result.
  bool IsReported(double time) const;
  Track MakeResult() const;

  uint64_t id = 0;  // 0 while it is tentative.
  MotionFilter motion;

  // Weighted means over the observations, and their total weight.
  Vec3 size;
  double bottom = 0;
  double heading = 0;
  double shape_weight = 0;

  Session session;  // Pools the classifier's views.
  double view_time = SensorState::kNever;
  // Weighted means of the fused scores, and their total weights.
  double log_odds = 0;
  double log_odds_weight = 0;
  std::vector<float> class_probabilities;
  double class_weight = 0;
  bool is_classified = false;

  Point2 origin;  // Where it was first seen.
  bool has_traveled = false;
  uint32_t hit_count = 0;
  double seen_time = 0;
  double missed_seconds = 0;  // Since then, weighted by its visibility.
  CountingState counting;

  uint32_t point_count = 0;  // In the latest sweep.
  bool was_missed = false;   // In the sweep before it. Predict sets it.

 private:
  bool IsMoving() const;
  void CorrectShape(const Observation& observation, const Vec3& sensor, double elapsed);
  // Returns the pooled verdict, after adding a view of `observation` if one is due.
  std::optional<Verdict> ClassifyView(const Observation& observation, const SensorView& view,
                                      double time);
  void CorrectClass(const Observation& observation, const SensorView& view, double time);
  void AddLogOdds(double value, double weight, double elapsed);
};

}  // namespace anyview
