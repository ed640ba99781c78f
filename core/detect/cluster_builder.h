#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/detect/leveled_sweep.h"
#include "core/detect/pillar_grid.h"
#include "core/recognize/find.h"

namespace anyview {

// Converts sets of voxels to the clusters of a Scene. Each voxel goes to the first set that has it.
// The constructor's arguments must outlive the builder.
class ClusterBuilder {
 public:
  struct Result {
    Scene scene;
    // For each of scene.clusters, the zero-based index of the Add call that it came from.
    std::vector<size_t> sources;
  };

  ClusterBuilder(const LeveledSweep& sweep, const PillarGrid& grid, const Search& search)
      : sweep_(sweep), grid_(grid), search_(search), is_assigned_(grid.voxels().size()) {}

  // Each adds at most one cluster: none if the unassigned voxels do not match the search.
  void AddVoxels(std::span<const uint32_t> voxel_indices);
  void AddPillars(std::span<const uint32_t> pillar_indices);

  // Call once.
  Result Build();

 private:
  const LeveledSweep& sweep_;
  const PillarGrid& grid_;
  const Search& search_;
  std::vector<uint8_t> is_assigned_;
  std::vector<Cluster> clusters_;
  std::vector<size_t> sources_;
  size_t add_count_ = 0;
  // Buffers that are reused between calls.
  std::vector<uint32_t> voxel_indices_;
  std::vector<uint32_t> point_indices_;
  std::vector<Vec3> positions_;
};

}  // namespace anyview
