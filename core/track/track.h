#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/cloud/box.h"
#include "core/cloud/point_cloud.h"
#include "core/recognize/find.h"

// The input and the results of tracking, in process or on a server. Results are in the site's
// frame: the world's if the sweeps have poses, and otherwise a level frame with the ground at z = 0
// and the sensor above the origin.
namespace anyview {

inline constexpr size_t kMaxSweepChunkCount = 4096;
inline constexpr size_t kMaxSensorCount = 16;   // Of one sweep, and of fixed sensors on one site.
inline constexpr size_t kMaxTrackCount = 4096;  // Of one site, including tentative tracks.
inline constexpr size_t kMaxCheckpointBytes = size_t{32} << 20;

struct Sweep {
  double timestamp = 0;  // In seconds, from any epoch.
  // Each chunk is in its sensor's frame. Either every chunk of every sweep has a pose, or none has.
  // Chunks whose positions are within 3 m of each other are treated as one sensor's.
  std::vector<PointCloud> chunks;
};

struct Track {
  uint64_t id = 0;  // From 1, and never reused on a site.
  std::string label;
  float confidence = 0;       // The probability of `label`, given that it is an object.
  float detection_score = 0;  // The probability that it is a real object of class `label`.
  // It moves, but it matches no class. Check this before `label`. It raises no events.
  bool unknown = false;
  bool coasting = false;  // It was not seen in this sweep, so its box is a prediction.
  Box estimated_box;
  Vec3 velocity;             // In metres per second.
  uint32_t point_count = 0;  // In this sweep.

  bool operator==(const Track&) const = default;
};

struct TrackEvent {
  enum class Type : uint8_t { kLineCrossed, kZoneEntered, kZoneExited };
  enum class Direction : uint8_t { kNone, kLeftToRight, kRightToLeft };
  // Indexed by the enumerations. The names are public API.
  static constexpr auto kTypeNames =
      std::to_array<std::string_view>({"line_crossed", "zone_entered", "zone_exited"});
  static constexpr auto kDirectionNames =
      std::to_array<std::string_view>({"", "left_to_right", "right_to_left"});

  Type type = Type::kLineCrossed;
  std::string name;  // Of the line or zone.
  uint64_t track_id = 0;
  std::string label;
  double timestamp = 0;  // When it happened, which can be before the sweep that reports it.
  Direction direction = Direction::kNone;  // Of a crossing.
  double speed = 0;                        // Of a crossing, in metres per second.
  double dwell_seconds = 0;                // Of an exit.

  bool operator==(const TrackEvent&) const = default;
};

// The condition of one sensor in one sweep.
struct SensorStatus {
  Pose pose;                     // From the points of its first chunk to the site's frame.
  std::optional<Ground> ground;  // Unset if none was found.
  uint64_t points_used = 0;
  uint64_t points_dropped = 0;
  bool fixed = false;  // It stands still, so its ground is held and its background is learned.
  // It has almost no returns beyond 1 m, or under a quarter of its usual number.
  bool blind = false;
  // It was fixed, and its ground has since tilted by over 2 degrees. This lasts for ten minutes.
  bool out_of_level = false;

  bool operator==(const SensorStatus&) const = default;
};

// The result of one sweep. It depends on no later sweep.
struct TrackUpdate {
  double timestamp = 0;
  std::vector<Track> tracks;  // By ascending id. Tentative tracks are left out.
  std::vector<TrackEvent> events;
  std::vector<SensorStatus> sensors;  // In order of their first chunks.
  // The timestamp is over 5 s after the previous one, or over 1 s before it. The sweep was taken to
  // follow the previous one at the usual interval.
  bool clock_jumped = false;
  // Objects that got no track because the site has kMaxTrackCount.
  uint32_t untracked_count = 0;

  bool operator==(const TrackUpdate&) const = default;
};

}  // namespace anyview
