#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/base/random.h"
#include "core/cloud/mesh.h"
#include "core/cloud/point_cloud.h"
#include "core/simulate/spinning_lidar.h"

// A fixed sample scene for the virtual lidar.
namespace anyview {

struct SceneMesh {
  std::string_view label;  // Empty for ground and buildings.
  Mesh mesh;
};

// Generates the sample shape `label` at `position`, facing `heading` degrees from +x. `label` must
// be in GetSampleShapes().
SceneMesh PlaceSampleShape(std::string_view label, const Vec3& position, double heading,
                           Random& random);

// Returns an unlabeled axis-aligned box, which may have zero height.
SceneMesh MakeBlock(const Bounds& bounds);

// Returns a road along x at z = 0, with curbs, a wall on each side and one instance of each sample
// shape. No object covers the origin.
std::vector<SceneMesh> MakeSampleStreet(Random& random);

// Returns one revolution with range noise, in a driver's format: float32 coordinates in the sensor
// frame, without a pose.
PointCloud SimulateSweep(std::span<const SceneMesh> scene, const SpinningLidar& lidar,
                         const Pose& pose, Random& random);

}  // namespace anyview
