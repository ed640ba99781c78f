#include "core/detect/proposals.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace anyview {
namespace {

constexpr uint32_t kMinProposalPoints = 8;
constexpr uint32_t kMinProposalVoxels = 4;
constexpr float kMaxProposalClearance = 2.5F;

bool IsProposal(const ProposedSweep& sweep, std::span<const uint32_t> pillar_indices,
                float max_length) {
  uint32_t point_count = 0;
  uint32_t voxel_count = 0;
  Bounds bounds;
  for (const uint32_t index : pillar_indices) {
    if (sweep.is_mount_pillar[index] != 0) return false;
    const Pillar& pillar = sweep.grid.pillars()[index];
    point_count += pillar.point_count;
    voxel_count += pillar.voxel_end - pillar.voxel_begin;
    bounds.Include({pillar.x, pillar.y, pillar.bottom});
  }
  return point_count >= kMinProposalPoints && voxel_count >= kMinProposalVoxels &&
         bounds.min.z < kMaxProposalClearance &&
         std::max(bounds.size().x, bounds.size().y) <= max_length;
}

}  // namespace

ProposedSweep::ProposedSweep(LeveledSweep sweep, std::optional<float> max_length)
    : leveled(std::move(sweep)),
      grid(leveled.points),
      depth_image(std::span(leveled.points).first(max_length ? leveled.points.size() : 0)),
      hierarchy(ClusterPillars(grid, max_length.has_value())),
      is_mount_pillar(grid.pillars().size()) {
  const Partition& clusters = hierarchy.clusters;
  for (size_t c = 0; c < clusters.size() && !leveled.is_map; ++c) {
    if (!IsSensorMount(grid, clusters[c])) continue;
    for (const uint32_t index : clusters[c]) is_mount_pillar[index] = 1;
  }
  if (!max_length) return;
  // The scales are nested, so a cluster's first pillar and size identify it.
  absl::flat_hash_set<std::pair<uint32_t, size_t>> seen;
  const auto add_scale = [&](const Partition& scale) {
    for (size_t c = 0; c < scale.size(); ++c) {
      if (IsProposal(*this, scale[c], *max_length) &&
          seen.emplace(scale[c][0], scale[c].size()).second)
        proposals.push_back(scale[c]);
    }
  };
  add_scale(clusters);
  for (const Partition& scale : hierarchy.other_scales) add_scale(scale);
}

void ProposedSweep::AddProposal(std::span<const uint32_t> pillars, float max_length) {
  if (IsProposal(*this, pillars, max_length) &&
      !std::ranges::equal(pillars, hierarchy.clusters[hierarchy.clusters.GetSetIndex(pillars[0])]))
    proposals.push_back(pillars);
}

}  // namespace anyview
