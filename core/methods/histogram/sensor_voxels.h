#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/cloud/lattice.h"

// Voxels aligned to the line of sight, like those of an imaging lidar.
namespace anyview {

struct VoxelSize {
  double pixel = 0.1;  // Across the line of sight.
  double range = 0.1;  // Along the line of sight.

  bool operator==(const VoxelSize&) const = default;
};

// Returns the occupied voxels as x (range), y (column) and z (row), sorted by y, z and x. The grid
// is centred on the point nearest the sensor, so input that is already voxelized is not merged.
// `points` is not empty, and spans under 2^19 voxels. The result does not depend on its order.
std::vector<Cell> ComputeSensorVoxels(std::span<const Vec3> points, const Vec3& sensor,
                                      const VoxelSize& size);

// Returns the histogram of each pixel's minimum range, relative to the overall minimum. `voxels` is
// a result of ComputeSensorVoxels.
std::vector<int64_t> CountRanges(std::span<const Cell> voxels, double voxels_per_bin,
                                 size_t bin_count);

}  // namespace anyview
