#pragma once

#include <vector>

#include "core/detect/partition.h"
#include "core/detect/pillar_grid.h"

namespace anyview {

// Single-linkage clusterings of a grid's pillars. The tolerance grows with range, and is larger
// along the line of sight than across it.
struct ClusterHierarchy {
  // The best single scale, with the fragments of vehicles and walls merged.
  Partition clusters;
  // One finer scale, which separates close neighbours, and coarser ones, which bridge occlusions.
  // Empty unless requested.
  std::vector<Partition> other_scales;
};

ClusterHierarchy ClusterPillars(const PillarGrid& grid, bool with_other_scales);

// Whether a cluster is the vehicle, robot or mast that carries the sensor.
bool IsSensorMount(const PillarGrid& grid, std::span<const uint32_t> pillar_indices);

}  // namespace anyview
