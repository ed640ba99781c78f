#pragma once

#include <absl/status/status.h>

#include <variant>

#include "core/base/random.h"
#include "core/cloud/mesh.h"
#include "core/simulate/spinning_lidar.h"

// The virtual lidar. Angles are in degrees and lengths in metres.
namespace anyview {

// A distant imaging lidar that reports occupied voxels, as in Watson 2021.
struct VoxelSensor {
  double pixel = 0.1;  // The voxel size perpendicular to the line of sight.
  double range_resolution = 0.1;
  double elevation = 17;
  double noise = 0;  // The fraction of voxels displaced by up to one voxel per axis.
};

// A spinning lidar and its position relative to the object.
struct MountedLidar {
  SpinningLidar lidar;
  double range = 15;    // Horizontal distance to the object's center.
  double height = 1.8;  // Above the object's lowest point.
  double tilt = 0;      // Downward pitch.
};

using Sensor = std::variant<VoxelSensor, MountedLidar>;

struct ScanOptions {
  Sensor sensor;
  double mean_point_count = 0;   // The mean of the Poisson-distributed point count; 0 keeps all.
  double ground_margin = 0;      // If positive, adds a ground plane with this margin.
  double occluded_fraction = 0;  // Occluded from the left, the right or below.
};

absl::Status Validate(const ScanOptions& options);

// Returns the sensor's pose. It faces +x at azimuth 0, and +y at azimuth 90.
Pose ComputeSensorPose(const Mesh& mesh, const Sensor& sensor, double azimuth);

// Returns one view in scan order and mesh coordinates, with the sensor position set. It is empty if
// no ray intersects the mesh. `options` must be valid, and `mesh` must satisfy the limits of
// BuildSurfaceMesh.
PointCloud ScanMesh(const Mesh& mesh, double azimuth, const ScanOptions& options, Random& random);

// Selects a uniform random subset, preserving order (selection sampling). Its size is Poisson
// distributed with the given `mean`, and at most cloud.size().
PointCloud SubsamplePoints(const PointCloud& cloud, double mean, Random& random);

// Removes the `fraction` of the points with the largest projection onto `direction`.
PointCloud Occlude(const PointCloud& cloud, const Vec3& direction, double fraction);

}  // namespace anyview
