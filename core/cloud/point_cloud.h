#pragma once

#include <absl/status/status.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/cloud/pose.h"
#include "core/cloud/vec3.h"

namespace anyview {

// Points as read from a sensor or a file, including no-returns. The world position of a point, in
// metres with z up, is pose(point + origin).
struct PointCloud {
  std::vector<Vec3> points;
  std::vector<float> intensity;  // Empty, or one value for each point.
  Vec3 origin;
  std::optional<Pose> pose;
  // Whether the source stored float32 coordinates, whose precision falls with their magnitude.
  bool single_precision = false;

  size_t size() const { return points.size(); }
};

// Returns BAD_POSE for an invalid origin or pose, and BAD_LAYOUT for a wrong intensity count.
absl::Status Validate(const PointCloud& cloud);

// Sensors report a beam that hit nothing as a non-finite point or as (0, 0, 0).
inline bool IsReturn(const Vec3& p) { return IsFinite(p) && p != Vec3{}; }

// Calls visit(index, world position) for each return. `cloud` must be valid.
template <typename Visitor>
void ForEachReturn(const PointCloud& cloud, Visitor visit) {
  const Pose pose = cloud.pose.value_or(Pose{});
  const Rotation rotate(pose.orientation);
  const bool has_pose = cloud.pose.has_value();
  for (size_t i = 0; i < cloud.points.size(); ++i) {
    // The loop body exceeds the out-of-order window, so the next loads need a prefetch.
    __builtin_prefetch(&cloud.points[std::min(i + 48, cloud.points.size() - 1)]);
    if (!IsReturn(cloud.points[i])) continue;
    const Vec3 p = cloud.points[i] + cloud.origin;
    visit(i, has_pose ? rotate(p) + pose.position : p);
  }
}

// Records the sensor position of a cloud whose points are already in world coordinates.
inline void SetSensorPosition(PointCloud& cloud, const Vec3& position) {
  cloud.origin = position * -1;
  cloud.pose = Pose{.position = position};
}

// Converts to world coordinates and drops no-returns. The sensor position is preserved.
PointCloud TransformToWorld(const PointCloud& cloud);

// Copies rows [first, first + count), clamped to cloud.size(). The frame is preserved.
PointCloud SliceRows(const PointCloud& cloud, size_t first, size_t count);

// Copies `rows` in the given order. The frame is preserved.
PointCloud SelectRows(const PointCloud& cloud, std::span<const size_t> rows);

// Rounds the coordinates to float32 and sets `single_precision`, which halves the wire size.
void RoundToFloats(PointCloud& cloud);

// Counts the points whose float32 spacing can exceed half of `lattice_step`.
size_t CountLowPrecisionPoints(const PointCloud& cloud, double lattice_step);

// Ignores non-finite points.
Bounds ComputeBounds(std::span<const Vec3> points);

// Returns the minimum, over the returns, of the float32 spacing at the largest coordinate; 0 for a
// float64 cloud.
double ComputeFloatSpacing(const PointCloud& cloud);

// Returns LOW_PRECISION unless spacing < radius / 32.
absl::Status CheckFloatSpacing(double spacing, double radius);

}  // namespace anyview
