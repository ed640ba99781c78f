#include "core/methods/vhog/voxel_grid.h"

#include <algorithm>

#include "core/cloud/point_cloud.h"

namespace anyview {

VoxelGrid VoxelGrid::FromPoints(std::span<const Vec3> points, int side) {
  const Bounds bounds = ComputeBounds(points);
  const Vec3 size = bounds.size();
  const double scale = side / std::max({size.x, size.y, size.z, 1e-100});
  // A planar shape lies at the center. The offset keeps rounding errors from splitting it between
  // two layers of voxels.
  const double center = side / 2.0 + 1e-6;
  const auto get_voxel_index = [&](double offset) {
    return std::min(static_cast<int>(offset * scale + center), side - 1);
  };
  VoxelGrid grid(side);
  for (const Vec3& point : points) {
    const Vec3 p = point - bounds.centre();
    grid.Set(get_voxel_index(p.x), get_voxel_index(p.y), get_voxel_index(p.z));
  }
  return grid;
}

}  // namespace anyview
