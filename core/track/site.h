#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <string>
#include <vector>

// Where a Tracker counts. Coordinates are in metres, in the frame of its tracks.
namespace anyview {

struct Point2 {
  double x = 0;
  double y = 0;

  bool operator==(const Point2&) const = default;
};

// A line segment. Left and right are as seen from `start`, looking towards `end`.
struct Line {
  std::string name;
  Point2 start;
  Point2 end;

  bool operator==(const Line&) const = default;
};

struct Zone {
  std::string name;
  std::vector<Point2> polygon;  // In either winding order. The interior follows the even-odd rule.

  bool operator==(const Zone&) const = default;
};

struct Site {
  static constexpr size_t kMaxRegionCount = 256;   // Of each of lines, zones and masks.
  static constexpr size_t kMaxVertexCount = 1024;  // Of one polygon.
  static constexpr size_t kMaxNameLength = 256;    // In bytes.

  std::vector<Line> lines;
  std::vector<Zone> zones;
  std::vector<Zone> masks;  // An object whose centre is in a mask is ignored. Names are optional.

  bool operator==(const Site&) const = default;
};

// Returns TOO_LARGE past a limit, and BAD_SITE for an empty or repeated name, a coordinate that is
// not finite, a line of zero length or a polygon without area.
absl::Status Validate(const Site& site);

}  // namespace anyview
