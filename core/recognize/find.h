#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/cloud/box.h"
#include "core/cloud/pose.h"
#include "core/recognize/verdict.h"

// The request and the result of a search for objects in a sweep, in process or on a server.
namespace anyview {

inline constexpr size_t kMaxSweepPointCount = 1 << 25;

// A filter on the objects that are returned. Lengths are in metres, in the scene's frame.
struct Search {
  std::optional<Bounds> region;  // Must contain the centre of `box`.
  size_t min_points = 10;
  // Bounds on the longest side of `box`.
  double min_size = 0;
  double max_size = kInfinity;
};

struct Ground {
  double tilt = 0;    // Degrees between its normal and the z axis of the sweep's points.
  double height = 0;  // Of the sensor above it.

  bool operator==(const Ground&) const = default;
};

// The points of one object. No point belongs to two clusters.
struct Cluster {
  std::vector<uint32_t> rows;  // Ascending indices into the sweep.
  Box box;                     // Around its points.
  double clearance = 0;        // Height of its lowest point above the ground.
  // The whole object, including its occluded parts. Equals `box` unless a detector estimated it.
  Box estimated_box;
  // The probability that this is a real object of the verdict's class. 0 without a model.
  float detection_score = 0;

  bool operator==(const Cluster&) const = default;
};

struct Scene {
  // From the sweep's points to the scene's frame, which is level. It is the sweep's own pose, if it
  // has one; otherwise the ground is at z = 0, and the sensor above the origin.
  Pose pose;
  std::optional<Ground> ground;
  uint64_t points_dropped = 0;    // No-returns, and points over 500 m from the sensor.
  std::vector<Cluster> clusters;  // In order of distance from the sensor.
};

struct Findings {
  Scene scene;
  std::vector<Verdict> verdicts;  // One for each of scene.clusters.
};

}  // namespace anyview
