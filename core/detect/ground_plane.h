#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/cloud/point_cloud.h"

namespace anyview {

struct Plane {
  Vec3 normal{0, 0, 1};  // A unit vector that points up.
  double offset = 0;     // The height of the origin above the plane.

  double ComputeHeight(const Vec3& p) const { return Dot(normal, p) + offset; }
};

// A hash of the coordinates, for sampling that does not depend on the order of the points.
uint32_t HashPoint(const Vec3& p);

// Bottom-k sampling: returns up to 4,096 returns of a valid cloud in world coordinates, sorted by a
// hash of their coordinates. The result does not depend on the order of the points.
std::vector<Vec3> SampleReturns(const PointCloud& cloud);

// Fits the ground of a sweep by RANSAC. `samples` is in random order and relative to the sensor.
// Returns nullopt unless a plane within `max_tilt_degrees` of horizontal is a thin sheet with open
// space above it and the scene on its upper side, which excludes ceilings, roofs and slices through
// objects.
std::optional<Plane> FindGroundPlane(std::span<const Vec3> samples, double max_tilt_degrees);

// Fits the ground around one roughly cut object by RANSAC: a nearly horizontal plane with almost no
// point below it. `samples` is in random order.
std::optional<Plane> FindSupportingPlane(std::span<const Vec3> samples);

// Returns the smallest rotation that makes `plane` horizontal, with the translation that moves it
// to z = 0.
Pose ComputeLevelingPose(const Plane& plane);

}  // namespace anyview
