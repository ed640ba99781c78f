#include "core/io/recording/pose_history.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

namespace anyview {
namespace {

constexpr double kHistorySeconds = 30;
constexpr size_t kMaxPoseSampleCount = 8192;

Eigen::Quaterniond GetOrientation(const Pose& pose) {
  const Quaternion& q = pose.orientation;
  return Eigen::Quaterniond(q.w, q.x, q.y, q.z).normalized();
}

Pose MakePose(const Vec3& position, const Eigen::Quaterniond& q) {
  return {position, {q.x(), q.y(), q.z(), q.w()}};
}

// `fraction` may be outside [0, 1].
Pose InterpolatePoses(const Pose& a, const Pose& b, double fraction) {
  return MakePose(a.position + (b.position - a.position) * fraction,
                  GetOrientation(a).slerp(fraction, GetOrientation(b)).normalized());
}

}  // namespace

Pose ComposePoses(const Pose& outer, const Pose& inner) {
  return MakePose(Rotation(outer.orientation)(inner.position) + outer.position,
                  GetOrientation(outer) * GetOrientation(inner));
}

Pose InvertPose(const Pose& pose) {
  return MakePose(Rotation(pose.orientation).ApplyInverse(pose.position * -1),
                  GetOrientation(pose).conjugate());
}

void PoseHistory::SetStatic(const Pose& pose) {
  static_pose_ = pose;
  samples_.clear();
}

void PoseHistory::AddSample(double time, double log_time, const Pose& pose) {
  static_pose_.reset();
  clock_offset_ = time - log_time;
  if (!samples_.empty()) {
    has_changed_ |= pose != samples_.back().pose;
    // The clock was set back.
    if (time < samples_.back().time - kHistorySeconds) samples_.clear();
  }
  const auto next = std::ranges::lower_bound(samples_, time, {}, &Sample::time);
  if (next != samples_.end() && next->time == time) return;
  samples_.insert(next, {time, pose});
  while (samples_.size() > kMaxPoseSampleCount ||
         samples_.front().time < samples_.back().time - kHistorySeconds)
    samples_.pop_front();
}

std::optional<Pose> PoseHistory::ComputePose(double time) const {
  if (samples_.empty()) return static_pose_;
  const auto next = std::ranges::lower_bound(samples_, time, {}, &Sample::time);
  auto nearest = next == samples_.end() ? next - 1 : next;
  if (next != samples_.begin() && next != samples_.end()) {
    const Sample& previous = *(next - 1);
    const double interval = next->time - previous.time;
    if (interval <= kMaxInterpolationSeconds)
      return InterpolatePoses(previous.pose, next->pose, (time - previous.time) / interval);
    if (time - previous.time < next->time - time) --nearest;
  }
  if (std::abs(time - nearest->time) > kMaxExtrapolationSeconds) return std::nullopt;
  return Extrapolate(nearest - samples_.begin(), time);
}

// The velocity is measured over at least half of the extrapolated interval, so that it does not
// amplify noise. Without such a baseline, the pose is held.
Pose PoseHistory::Extrapolate(size_t index, double time) const {
  const Sample& end = samples_[index];
  const double interval = std::abs(time - end.time);
  const ptrdiff_t step = time < end.time ? 1 : -1;
  for (ptrdiff_t i = index + step; i >= 0 && i < std::ssize(samples_); i += step) {
    const double baseline = std::abs(end.time - samples_[i].time);
    if (baseline > kMaxInterpolationSeconds) break;
    if (2 * baseline >= interval)
      return InterpolatePoses(end.pose, samples_[i].pose, -interval / baseline);
  }
  return end.pose;
}

bool PoseHistory::IsComplete(double time) const {
  const auto next = std::ranges::lower_bound(samples_, time, {}, &Sample::time);
  if (next == samples_.end()) return is_static();
  if (next != samples_.begin() && next->time - (next - 1)->time <= kMaxInterpolationSeconds)
    return true;
  // Extrapolating backward needs a baseline.
  return 2 * (samples_.back().time - next->time) >= next->time - time;
}

std::optional<double> PoseHistory::FindClockMismatch(double time, double log_time) const {
  constexpr double kToleranceSeconds = 5;
  if (samples_.empty() || std::abs(time - log_time - clock_offset_) <= kToleranceSeconds ||
      (time >= samples_.front().time - kToleranceSeconds &&
       time <= samples_.back().time + kToleranceSeconds))
    return std::nullopt;
  return clock_offset_;
}

}  // namespace anyview
