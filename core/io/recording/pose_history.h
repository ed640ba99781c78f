#pragma once

#include <deque>
#include <optional>

#include "core/cloud/pose.h"

namespace anyview {

// Returns the pose that applies `inner`, and then `outer`.
Pose ComposePoses(const Pose& outer, const Pose& inner);
Pose InvertPose(const Pose& pose);

// The recent values of one transform. Times are in seconds.
class PoseHistory {
 public:
  static constexpr double kMaxInterpolationSeconds = 5;
  static constexpr double kMaxExtrapolationSeconds = 1;

  // Makes the transform constant for all times. `pose` must be valid, here and in AddSample.
  void SetStatic(const Pose& pose);
  // `log_time` is when the sample was recorded.
  void AddSample(double time, double log_time, const Pose& pose);

  // Interpolates the position linearly and the orientation by SLERP, between samples that are at
  // most kMaxInterpolationSeconds apart. Otherwise extrapolates by up to kMaxExtrapolationSeconds.
  std::optional<Pose> ComputePose(double time) const;

  // Whether a later sample cannot improve ComputePose(time).
  bool IsComplete(double time) const;

  // If `time` is on another clock than the samples, as shown by its `log_time`, returns the
  // difference between the samples' times and their log times.
  std::optional<double> FindClockMismatch(double time, double log_time) const;

  bool is_static() const { return static_pose_.has_value(); }
  bool has_changed() const { return has_changed_; }

 private:
  struct Sample {
    double time;
    Pose pose;
  };

  Pose Extrapolate(size_t index, double time) const;

  std::optional<Pose> static_pose_;
  std::deque<Sample> samples_;  // By strictly increasing time.
  double clock_offset_ = 0;
  bool has_changed_ = false;
};

}  // namespace anyview
