#include "core/methods/histogram/sensor_voxels.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/cloud/point_cloud.h"

namespace anyview {

std::vector<Cell> ComputeSensorVoxels(std::span<const Vec3> points, const Vec3& sensor,
                                      const VoxelSize& size) {
  const Vec3 line_of_sight = ComputeBounds(points).centre() - sensor;
  const Rotation sensor_to_world(MakeQuaternionFromRollPitchYaw(
      0, -std::atan2(line_of_sight.z, std::hypot(line_of_sight.x, line_of_sight.y)),
      std::atan2(line_of_sight.y, line_of_sight.x)));
  std::vector<Vec3> sensor_frame_points(points.size());
  std::ranges::transform(points, sensor_frame_points.begin(),
                         [&](const Vec3& p) { return sensor_to_world.ApplyInverse(p); });
  const Vec3 nearest = std::ranges::min(sensor_frame_points, {},
                                        [](const Vec3& p) { return std::tuple(p.x, p.y, p.z); });

  std::vector<Cell> voxels;
  voxels.reserve(sensor_frame_points.size());
  const auto round_to_index = [](double position) {
    return static_cast<int32_t>(std::lround(position));
  };
  for (const Vec3& p : sensor_frame_points) {
    const Vec3 offset = p - nearest;
    voxels.push_back({round_to_index(offset.x / size.range), round_to_index(offset.y / size.pixel),
                      round_to_index(offset.z / size.pixel)});
  }
  std::ranges::sort(voxels, {}, [](const Cell& v) { return std::tuple(v.y, v.z, v.x); });
  voxels.erase(std::ranges::unique(voxels).begin(), voxels.end());
  return voxels;
}

std::vector<int64_t> CountRanges(std::span<const Cell> voxels, double voxels_per_bin,
                                 size_t bin_count) {
  std::vector<int64_t> counts(bin_count);
  for (size_t i = 0; i < voxels.size(); ++i) {
    if (i > 0 && voxels[i].y == voxels[i - 1].y && voxels[i].z == voxels[i - 1].z) continue;
    ++counts[std::min(static_cast<size_t>((voxels[i].x + 0.5) / voxels_per_bin), bin_count - 1)];
  }
  return counts;
}

}  // namespace anyview
