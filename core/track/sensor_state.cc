#include "core/track/sensor_state.h"

#include <algorithm>
#include <cmath>

#include "core/detect/leveled_sweep.h"

namespace anyview {
namespace {

// A pose that stays within these bounds is that of a sensor at rest, with the jitter of odometry.
constexpr double kMaxRestingShift = 0.08;
constexpr double kMaxRestingRotation = Radians(0.25);

// The held plane is kept while it has this fraction of the inliers of the sweep's own estimate.
constexpr double kMinHeldSupport = 0.7;
constexpr double kMaxMismatchSeconds = 1;
// A knock also moves the background, so the plane is held this long after the sensor was fixed.
constexpr double kGroundHoldSeconds = 3;
constexpr double kMinFixedSeconds = 1;
constexpr double kMinKnockDegrees = 2;
constexpr double kOutOfLevelSeconds = 600;

constexpr double kMinReturnCount = 50;
constexpr double kMinReturnFraction = 0.25;
// The time constants of the usual return count. A lasting change ends the blind state in an hour.
constexpr double kReturnCountSeconds = 10;
constexpr double kBlindReturnCountSeconds = 3600;

bool IsSamePose(const Pose& a, const Pose& b) {
  const Rotation rotate_a(a.orientation);
  const Rotation rotate_b(b.orientation);
  return Length(a.position - b.position) <= kMaxRestingShift &&
         std::ranges::all_of(std::array{Vec3{1, 0, 0}, Vec3{0, 1, 0}}, [&](const Vec3& axis) {
           return Length(rotate_a(axis) - rotate_b(axis)) <= kMaxRestingRotation;
         });
}

double CountGroundInliers(const Plane& plane, std::span<const Vec3> samples) {
  return static_cast<double>(std::ranges::count_if(
      samples, [&](const Vec3& p) { return std::abs(plane.ComputeHeight(p)) < kGroundClearance; }));
}

}  // namespace

bool SensorState::BeginSweep(const std::optional<Pose>& new_pose, double new_timestamp,
                             double new_time) {
  const bool has_moved = new_pose && (time == kNever || !IsSamePose(pose, *new_pose));
  if (has_moved) {
    pose = *new_pose;
    is_fixed = false;
    fixed_since = fixed_until = kNever;
  }
  timestamp = new_timestamp;
  time = new_time;
  return has_moved;
}

std::optional<Plane> SensorState::SelectGround(const std::optional<Plane>& estimate,
                                               std::span<const Vec3> samples) {
  if (!estimate) return ground;
  if (ground && time - fixed_until < kGroundHoldSeconds) {
    if (CountGroundInliers(*ground, samples) >=
        kMinHeldSupport * CountGroundInliers(*estimate, samples)) {
      mismatch_since = kNever;
      return ground;
    }
    if (mismatch_since == kNever) mismatch_since = time;
    if (time - mismatch_since < kMaxMismatchSeconds) return estimate;
    if (mismatch_since - fixed_since >= kMinFixedSeconds &&
        Dot(ground->normal, estimate->normal) < std::cos(Radians(kMinKnockDegrees)))
      knocked_time = time;
  }
  mismatch_since = kNever;
  return ground = estimate;
}

bool SensorState::CheckBlindness(double return_count, double elapsed_seconds) {
  const bool is_blind =
      return_count < std::max(kMinReturnCount, kMinReturnFraction * usual_return_count);
  const double time_constant = is_blind ? kBlindReturnCountSeconds : kReturnCountSeconds;
  usual_return_count +=
      (return_count - usual_return_count) *
      (usual_return_count == 0 ? 1 : std::clamp(elapsed_seconds / time_constant, 0.0, 1.0));
  return is_blind;
}

void SensorState::SetFixed(bool fixed) {
  if (fixed && time - fixed_until >= kGroundHoldSeconds) fixed_since = time;
  if (fixed) fixed_until = time;
  is_fixed = fixed;
}

bool SensorState::IsOutOfLevel() const { return time - knocked_time < kOutOfLevelSeconds; }

}  // namespace anyview
