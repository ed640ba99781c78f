#pragma once

#include <vector>

#include "core/cloud/mesh.h"
#include "core/cloud/pose.h"

namespace anyview {

// Angles are in degrees.
struct SpinningLidar {
  int beams = 64;  // Uniformly spaced in [lowest_beam, highest_beam].
  double lowest_beam = -24.8;
  double highest_beam = 2;
  double angular_step = 0.18;
  double range_noise = 0.015;  // Standard deviation, in metres.
};

// Returns the noise-free hits of one revolution in world coordinates and scan order: columns run
// counter-clockwise from behind the sensor, and beams from the lowest up.
std::vector<Vec3> CastSweepRays(const Mesh& mesh, const SpinningLidar& lidar, const Pose& pose);

}  // namespace anyview
