#pragma once

#include <cstdint>
#include <vector>

#include "core/track/object_track.h"
#include "core/track/sensor_state.h"

namespace anyview {

// Nanoseconds since 1970 are larger.
inline constexpr double kMaxTimestamp = 1e11;
// A longer step between timestamps is a jump of the clock.
inline constexpr double kMaxSweepGapSeconds = 5;

// All that a Tracker carries from one sweep to the next.
struct TrackerState {
  enum class Frame : uint8_t { kUndecided, kWorld, kSensor };

  Frame frame = Frame::kUndecided;  // Set by the first sweep with points or a pose.
  uint64_t sweep_count = 0;
  double timestamp = 0;  // Of the last sweep.
  // The tracker's clock, in seconds from the first sweep. It follows the timestamps, except for
  // their jumps.
  double time = 0;
  double interval = 0.1;  // The last positive step of the clock.
  uint64_t last_id = 0;
  std::vector<Sensor> sensors;
  std::vector<ObjectTrack> tracks;
};

}  // namespace anyview
