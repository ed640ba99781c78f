#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/cloud/point_cloud.h"
#include "core/detect/background.h"
#include "core/detect/ground_plane.h"
#include "core/recognize/find.h"

namespace anyview {

// Points less than this many metres above the terrain belong to the ground.
inline constexpr float kGroundClearance = 0.1F;

// A return in metres, in a level frame whose origin is the sensor.
struct LeveledPoint {
  float x;
  float y;
  float z;
  float height;  // Above the terrain.

  Vec3 position() const { return {x, y, z}; }
};

// A sweep after ground estimation. Nothing in it depends on the order of the sweep's points, except
// the order of `points` and `rows`.
struct LeveledSweep {
  Scene scene;  // Without clusters.
  Vec3 sensor;  // In the scene's frame. Add it to a point to get scene coordinates.
  // The sensor's position is not known, so `sensor` is the median of the points.
  bool is_map = false;
  // There is no ground, but there is a ceiling, and no pose says which way is up.
  bool may_be_upside_down = false;
  // The tangents of the lowest and the highest elevation with a return.
  float min_slope = 0;
  float max_slope = 0;

  std::vector<LeveledPoint> points;  // Background points have a height of 0.
  std::vector<uint32_t> rows;        // The index of each point in the sweep, ascending.
};

// Converts a box from the frame of the sweep's points to the leveled frame.
inline Box ToLeveledFrame(const LeveledSweep& sweep, const Box& box) {
  const Pose& pose = sweep.scene.pose;
  return TransformBox(box, {pose.position - sweep.sensor, pose.orientation});
}

// Returns the plane to use in place of a sweep's own estimate. The planes and the samples of the
// sweep are relative to the sensor, along the world's axes.
using GroundSelector =
    std::function<std::optional<Plane>(const std::optional<Plane>&, std::span<const Vec3>)>;

// Estimates the ground and levels the sweep on it. `background` is in the sweep's world
// coordinates. Fails with TOO_LARGE, WRONG_SCALE, LOW_PRECISION, or the errors of Validate(sweep).
absl::StatusOr<LeveledSweep> LevelSweep(const PointCloud& sweep, const Background& background = {},
                                        const GroundSelector& select_ground = {});

// Returns the component-wise median of the first 255 `samples`, or zero if there are none.
Vec3 ComputeSampleMedian(std::span<const Vec3> samples);

}  // namespace anyview
