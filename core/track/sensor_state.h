#pragma once

#include <optional>
#include <span>

#include "core/detect/ground_plane.h"
#include "core/track/occupancy_grid.h"

namespace anyview {

// Chunks and sweeps whose positions are within this many metres come from one sensor.
inline constexpr double kSameSensorDistance = 3;

// What is remembered of one sensor, apart from its background. Times are on the tracker's clock.
struct SensorState {
  // For times that have not occurred.
  static constexpr double kNever = -1e9;

  Pose pose;                      // Where it came to rest, or last was. The identity without poses.
  double timestamp = kNever;      // Of its last sweep, as the sweep gave it.
  double time = kNever;           // Of its last sweep.
  double learning_time = kNever;  // When the background was last updated.
  double fixed_since = kNever;    // The start and the end of the last period in which it was fixed.
  double fixed_until = kNever;
  bool is_fixed = false;
  double usual_return_count = 0;

  std::optional<Plane> ground;     // Relative to the sensor, along the axes of its poses.
  double mismatch_since = kNever;  // Since when sweeps have contradicted `ground`.
  double knocked_time = kNever;

  // Starts a sweep. Returns whether the pose differs from that of the previous ones.
  bool BeginSweep(const std::optional<Pose>& new_pose, double new_timestamp, double new_time);

  // Returns the plane on which to level this sweep: `ground` while the sensor is fixed and
  // `samples` support it, and otherwise `estimate`.
  std::optional<Plane> SelectGround(const std::optional<Plane>& estimate,
                                    std::span<const Vec3> samples);

  // Returns whether a sweep with `return_count` returns beyond 1 m shows that the sensor is blind.
  bool CheckBlindness(double return_count, double elapsed_seconds);

  void SetFixed(bool fixed);
  bool IsOutOfLevel() const;
};

struct Sensor {
  SensorState state;
  OccupancyGrid background;
};

}  // namespace anyview
