#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/cloud/pose.h"

namespace anyview {

// The axis of a file's coordinate system that points up.
struct UpAxis {
  int axis = 2;  // 0, 1 or 2 for x, y or z.
  bool negative = false;

  bool operator==(const UpAxis&) const = default;
};

// Overrides for a file's metadata. An unset field is read or inferred from the file.
struct ReadOptions {
  std::string format;                // An extension without its dot.
  std::vector<std::string> columns;  // See ParseColumns.
  size_t stride = 0;                 // Record size of a .bin file, in bytes.
  char decimal_mark = 0;             // '.' or ','.
  std::string encoding;              // The iconv name of the text encoding.
  std::optional<double> unit;        // Metres per coordinate unit.
  std::optional<UpAxis> up;
  std::optional<Pose> pose;    // Sensor pose, for points in the sensor's frame.
  std::optional<Vec3> sensor;  // Sensor position, for points in world coordinates.
};

// Parses a list such as "_,intensity,_,x,y,z": x, y and z once each, intensity at most once, and
// _ for a skipped column.
absl::StatusOr<std::vector<std::string>> ParseColumns(std::string_view text);

// Parses a unit name such as "mm" or "ft", or a number. Returns metres per unit.
absl::StatusOr<double> ParseUnit(std::string_view text);

// Parses an axis name with an optional sign, such as "z" or "-y".
absl::StatusOr<UpAxis> ParseUpAxis(std::string_view text);

// Parses "x,y,z", optionally followed by "roll,pitch,yaw" in degrees or "qx,qy,qz,qw".
absl::StatusOr<Pose> ParsePose(std::string_view text);

// Parses "x,y,z" or "x y z".
absl::StatusOr<Vec3> ParsePosition(std::string_view text);

// Parses "xmin,ymin,xmax,ymax" or "xmin,ymin,zmin,xmax,ymax,zmax".
absl::StatusOr<Bounds> ParseRegion(std::string_view text);

}  // namespace anyview
