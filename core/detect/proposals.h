#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/detect/clusters.h"
#include "core/detect/depth_image.h"
#include "core/detect/leveled_sweep.h"
#include "core/detect/pillar_grid.h"

namespace anyview {

// A sweep with everything that the detector's networks take as input. It holds views of itself, so
// it cannot be copied.
struct ProposedSweep {
  // Clusters longer than `max_length` metres are not proposed. Without it, there are no proposals,
  // other scales or depth image.
  ProposedSweep(LeveledSweep sweep, std::optional<float> max_length);
  ProposedSweep(const ProposedSweep&) = delete;
  ProposedSweep& operator=(const ProposedSweep&) = delete;

  // Adds a proposal from another clustering, if it could be an object or a part of one.
  void AddProposal(std::span<const uint32_t> pillars, float max_length);

  LeveledSweep leveled;
  PillarGrid grid;
  DepthImage depth_image;
  ClusterHierarchy hierarchy;
  std::vector<uint8_t> is_mount_pillar;
  // The pillars of each distinct cluster, at any scale, that could be an object or a part of one.
  std::vector<std::span<const uint32_t>> proposals;
};

}  // namespace anyview
