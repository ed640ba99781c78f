#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/cloud/vec3.h"

namespace anyview {

// A cubic occupancy grid.
class VoxelGrid {
 public:
  explicit VoxelGrid(int side) : side_(side), voxels_((side + 2) * (side + 2) * (side + 2)) {}

  // Centers and scales the finite `points` so that their longest extent fills the grid.
  static VoxelGrid FromPoints(std::span<const Vec3> points, int side);

  int side() const { return side_; }
  void Set(int x, int y, int z) { voxels_[GetColumnOffset(x, y) + z] = 1; }

  // Returns the voxels at (x, y), indexed by z. The grid is padded with one empty voxel on each
  // side.
  const uint8_t* GetColumn(int x, int y) const { return &voxels_[GetColumnOffset(x, y)]; }

 private:
  size_t GetColumnOffset(int x, int y) const {
    return ((x + 1) * (side_ + 2) + y + 1) * (side_ + 2) + 1;
  }

  int side_;
  std::vector<uint8_t> voxels_;
};

}  // namespace anyview
