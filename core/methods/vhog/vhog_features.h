#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <vector>

#include "core/methods/vhog/voxel_grid.h"

// 3DVHOG, the histogram of oriented gradients of a voxel grid, after Vilar, Krug and Thörnberg
// 2021.
namespace anyview {

struct VhogLayout {
  int grid_size = 30;    // In voxels.
  int cell_size = 6;     // In voxels.
  int block_size = 2;    // In cells.
  int block_stride = 1;  // In cells.
  int polar_bins = 4;
  int azimuth_bins = 8;

  int blocks_per_side() const { return (grid_size / cell_size - block_size) / block_stride + 1; }
  size_t GetFeatureCount() const;

  bool operator==(const VhogLayout&) const = default;
};

// Returns INVALID_ARGUMENT unless cells and blocks tile the grid, in at most 2^18 features.
absl::Status Validate(const VhogLayout& layout);

// Returns a row-major array indexed by block (x, y, z), cell (x, y, z), polar bin and azimuth bin.
// Each block has an L2 norm of 1 or 0. The polar angle is measured from +z, and azimuth bin 0 is
// centred on +x. `layout` must be valid and match the grid's size.
std::vector<float> ComputeVhogFeatures(const VoxelGrid& grid, const VhogLayout& layout);

}  // namespace anyview
