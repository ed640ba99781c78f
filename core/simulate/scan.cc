#include "core/simulate/scan.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/sort.h"
#include "core/simulate/voxel_view.h"

namespace anyview {
namespace {

// Large enough that the rays are effectively parallel.
constexpr double kVoxelSensorRange = 1000;

struct ParameterRange {
  std::string_view name;
  double value;
  double low;
  double high;
};

std::vector<ParameterRange> GetParameterRanges(const VoxelSensor& sensor) {
  return {{"pixel", sensor.pixel, 0.005, 10},
          {"range_resolution", sensor.range_resolution, 0.005, 10},
          {"elevation", sensor.elevation, -90, 90},
          {"noise", sensor.noise, 0, 1}};
}

std::vector<ParameterRange> GetParameterRanges(const MountedLidar& sensor) {
  const SpinningLidar& lidar = sensor.lidar;
  return {{"beams", static_cast<double>(lidar.beams), 1, 1024},
          {"lowest_beam", lidar.lowest_beam, -89, 89},
          {"highest_beam", lidar.highest_beam, lidar.lowest_beam, 89},
          {"angular_step", lidar.angular_step, 0.01, 10},
          {"range_noise", lidar.range_noise, 0, 10},
          {"range", sensor.range, 0, 10000},
          {"height", sensor.height, -1000, 10000},
          {"tilt", sensor.tilt, -90, 90}};
}

Mesh AddGroundPlane(Mesh mesh, double margin) {
  const Bounds bounds = ComputeBounds(mesh.vertices);
  const auto first = static_cast<uint32_t>(mesh.vertices.size());
  for (const double x : {bounds.min.x - margin, bounds.max.x + margin}) {
    for (const double y : {bounds.min.y - margin, bounds.max.y + margin}) {
      mesh.vertices.push_back({x, y, bounds.min.z});
    }
  }
  mesh.triangles.push_back({first, first + 1, first + 3});
  mesh.triangles.push_back({first, first + 3, first + 2});
  return mesh;
}

std::vector<Vec3> CaptureReturns(const Mesh& mesh, const Sensor& sensor, const Pose& pose,
                                 Random& random) {
  if (const auto* voxels = std::get_if<VoxelSensor>(&sensor)) {
    return RenderVoxelView(mesh, *voxels, pose, random);
  }
  const SpinningLidar& lidar = std::get<MountedLidar>(sensor).lidar;
  std::vector<Vec3> points = CastSweepRays(mesh, lidar, pose);
  for (Vec3& p : points) {
    const Vec3 ray = p - pose.position;
    p = p + ray * (random.SampleNormal(lidar.range_noise) / Length(ray));
  }
  return points;
}

}  // namespace

absl::Status Validate(const ScanOptions& options) {
  std::vector<ParameterRange> ranges =
      std::visit([](const auto& s) { return GetParameterRanges(s); }, options.sensor);
  ranges.push_back({"mean_point_count", options.mean_point_count, 0, 1e9});
  ranges.push_back({"ground_margin", options.ground_margin, 0, 50});
  ranges.push_back({"occluded_fraction", options.occluded_fraction, 0, 0.99});
  for (const auto& [name, value, low, high] : ranges) {
    if (!(value >= low && value <= high)) {
      return InvalidArgumentError("sensor.{} must be in [{}, {}], got {}", name, low, high, value);
    }
  }
  return absl::OkStatus();
}

Pose ComputeSensorPose(const Mesh& mesh, const Sensor& sensor, double azimuth) {
  const Bounds bounds = ComputeBounds(mesh.vertices);
  const double yaw = Radians(azimuth);
  if (const auto* voxels = std::get_if<VoxelSensor>(&sensor)) {
    const Quaternion orientation =
        MakeQuaternionFromRollPitchYaw(0, Radians(voxels->elevation), yaw);
    return {bounds.centre() - Rotation(orientation)({kVoxelSensorRange, 0, 0}), orientation};
  }
  const auto& mount = std::get<MountedLidar>(sensor);
  const Eigen::Vector2d offset = Eigen::Rotation2Dd(yaw) * Eigen::Vector2d(mount.range, 0);
  return {
      {bounds.centre().x - offset.x(), bounds.centre().y - offset.y(), bounds.min.z + mount.height},
      MakeQuaternionFromRollPitchYaw(0, Radians(mount.tilt), yaw)};
}

PointCloud ScanMesh(const Mesh& mesh, double azimuth, const ScanOptions& options, Random& random) {
  const Pose pose = ComputeSensorPose(mesh, options.sensor, azimuth);
  PointCloud cloud;
  cloud.points = options.ground_margin > 0
                     ? CaptureReturns(AddGroundPlane(mesh, options.ground_margin), options.sensor,
                                      pose, random)
                     : CaptureReturns(mesh, options.sensor, pose, random);
  SetSensorPosition(cloud, pose.position);
  if (options.occluded_fraction > 0) {
    constexpr std::array kOcclusionDirections = {Vec3{0, 1, 0}, Vec3{0, -1, 0}, Vec3{0, 0, -1}};
    cloud = Occlude(cloud,
                    Rotation(pose.orientation)(
                        kOcclusionDirections[random.SampleIndex(kOcclusionDirections.size())]),
                    options.occluded_fraction);
  }
  return options.mean_point_count > 0 ? SubsamplePoints(cloud, options.mean_point_count, random)
                                      : cloud;
}

PointCloud SubsamplePoints(const PointCloud& cloud, double mean, Random& random) {
  size_t remaining_count = random.SamplePoisson(mean);
  if (remaining_count >= cloud.size()) return cloud;
  std::vector<size_t> rows;
  for (size_t i = 0; i < cloud.size() && remaining_count > 0; ++i) {
    if (random.SampleIndex(cloud.size() - i) >= remaining_count) continue;
    rows.push_back(i);
    --remaining_count;
  }
  return SelectRows(cloud, rows);
}

PointCloud Occlude(const PointCloud& cloud, const Vec3& direction, double fraction) {
  if (cloud.points.empty()) return cloud;
  std::vector<double> depths(cloud.size());
  std::ranges::transform(cloud.points, depths.begin(),
                         [&](const Vec3& p) { return Dot(p, direction); });
  const double max_depth = ComputeQuantile(depths, 1 - fraction);
  std::vector<size_t> rows;
  for (size_t i = 0; i < depths.size(); ++i) {
    if (depths[i] <= max_depth) rows.push_back(i);
  }
  return SelectRows(cloud, rows);
}

}  // namespace anyview
