#include "core/detect/clusters.h"

#include <algorithm>
#include <array>

#include "core/base/sort.h"
#include "core/detect/fragments.h"

namespace anyview {
namespace {

// Scales, as factors on the tolerance.
constexpr float kFineScale = 0.62F;
constexpr float kMediumScale = 1.9F;
constexpr float kCoarseScale = 3.4F;
// A sparse pillar joins one pillar with this many points within this many metres, and links nothing
// else.
constexpr uint32_t kMinCorePointCount = 5;
constexpr float kMaxBorderDistance = 0.16F;
// Higher pillars do not link at the other scales, so that a canopy does not join what is under it.
constexpr float kMaxLinkingBottom = 2.5F;

// The largest gap inside an object at the default scale, in metres. Beams diverge with range, and
// an oblique surface has its returns far apart along the line of sight.
struct ClusterTolerance {
  explicit ClusterTolerance(float range)
      : along(std::clamp(0.025F * range, 0.35F, 1.5F)),
        across(std::min(std::max(0.25F, 0.016F * range), along)) {}

  float along;
  float across;
};

// The nodes that overlap `node` vertically and are within `scale` tolerances of it. Distances are
// in tolerances.
NeighborSearch::Query MakeNeighborQuery(const Pillar& node, float cell_size, float scale,
                                        float inner_scale) {
  const float range = node.ComputeRange() + 1e-3F;
  const float x = node.x / range;
  const float y = node.y / range;
  const ClusterTolerance tolerance(range);
  const auto count_cells = [&](float along, float across) {
    along *= tolerance.along;
    across *= tolerance.across;
    // A node can be half a cell from the centre of its own.
    const float cell_count = scale / cell_size * std::sqrt(along * along + across * across) + 0.5F;
    return static_cast<int>(cell_count);
  };
  return {.row_radius = count_cells(y, x),
          .column_radius = count_cells(x, y),
          .axis_x = x,
          .axis_y = y,
          .along_factor = 1 / tolerance.along,
          .across_factor = 1 / tolerance.across,
          .max_squared_distance = scale * scale,
          .max_inner_squared_distance =
              node.bottom < kMaxLinkingBottom ? inner_scale * inner_scale : -1,
          .max_vertical_gap = PillarGrid::ComputeMaxVerticalGap(range) + 0.05F};
}

// Calls link(i, query, search) for each node i in order. `nodes` is sorted by row and column, in
// cells of `cell_size` metres.
template <typename Link>
void ForEachNeighborQuery(std::span<const Pillar> nodes, float cell_size, float scale,
                          float inner_scale, Link link) {
  NeighborSearch search(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Pillar& node = nodes[i];
    search.SetNode(i, node.row, node.column, node.x, node.y, node.bottom, node.top);
  }
  // In blocks, so that the latencies of the divisions and square roots overlap.
  std::array<NeighborSearch::Query, 64> queries{};
  for (size_t first = 0; first < nodes.size(); first += queries.size()) {
    const size_t count = std::min(queries.size(), nodes.size() - first);
    for (size_t i = 0; i < count; ++i)
      queries[i] = MakeNeighborQuery(nodes[first + i], cell_size, scale, inner_scale);
    for (size_t i = 0; i < count; ++i) link(first + i, queries[i], search);
  }
}

// DBSCAN with the dense pillars as core points. Fills both scales in one pass.
void LinkPillars(std::span<const Pillar> pillars, DisjointSets& sets, DisjointSets& fine_sets) {
  std::vector<uint8_t> is_attached(pillars.size());
  const auto attach_border = [&](uint32_t border, uint32_t core) {
    const float dx = pillars[border].x - pillars[core].x;
    const float dy = pillars[border].y - pillars[core].y;
    return pillars[core].point_count >= kMinCorePointCount &&
           dx * dx + dy * dy <= kMaxBorderDistance * kMaxBorderDistance &&
           std::exchange(is_attached[border], 1) == 0;
  };
  const auto link = [&](uint32_t i, const NeighborSearch::Query& query, NeighborSearch& search) {
    const Pillar& pillar = pillars[i];
    uint32_t root = sets.FindRoot(i);
    uint32_t fine_root = fine_sets.FindRoot(i);
    const std::span<const uint32_t> neighbors =
        search.FindNeighbors(i, query, sets.GetLabels(root), fine_sets.GetLabels(fine_root));
    for (size_t n = 0; n < neighbors.size(); ++n) {
      const uint32_t j = neighbors[n];
      if (pillar.is_sparse ? !attach_border(i, j) : pillars[j].is_sparse && !attach_border(j, i))
        continue;
      root = sets.UniteWithRoot(root, j);
      const bool is_fine = (search.GetSquaredDistance(n) <= query.max_inner_squared_distance) &
                           (pillars[j].bottom < kMaxLinkingBottom);
      fine_root = fine_sets.UniteWithRoot(fine_root, is_fine ? j : fine_root);
    }
  };
  ForEachNeighborQuery(pillars, PillarGrid::kCellSize, 1, kFineScale, link);
}

// Links at the two coarser scales, on one representative per cluster and 40 cm cell.
void AppendCoarseScales(std::span<const Pillar> pillars, const Partition& clusters,
                        DisjointSets medium_sets, std::vector<Partition>& scales) {
  constexpr int kCellShift = 2;
  std::vector<uint64_t> keys;
  keys.reserve(pillars.size());
  for (uint32_t i = 0; i < pillars.size(); ++i) {
    const auto encode = [](int cell) {
      return static_cast<uint64_t>((int64_t{cell} >> kCellShift) + (1 << 15));
    };
    if (pillars[i].bottom < kMaxLinkingBottom)
      keys.push_back(encode(pillars[i].row) << 48 | encode(pillars[i].column) << 32 | i);
  }
  Sort(keys);
  std::vector<Pillar> nodes;
  std::vector<uint32_t> node_pillars;
  std::vector<uint32_t> node_clusters;
  for (size_t k = 0, cell_begin = 0; k < keys.size(); ++k) {
    if (k == 0 || keys[k] >> 32 != keys[k - 1] >> 32) cell_begin = nodes.size();
    const auto index = static_cast<uint32_t>(keys[k]);
    size_t n = cell_begin;
    while (n < nodes.size() && node_clusters[n] != clusters.GetSetIndex(index)) ++n;
    if (n == nodes.size()) {
      Pillar& node = nodes.emplace_back(pillars[index]);
      node.row = static_cast<int16_t>(node.row >> kCellShift);
      node.column = static_cast<int16_t>(node.column >> kCellShift);
      node_pillars.push_back(index);
      node_clusters.push_back(clusters.GetSetIndex(index));
    }
    nodes[n].bottom = std::min(nodes[n].bottom, pillars[index].bottom);
    nodes[n].top = std::max(nodes[n].top, pillars[index].top);
  }
  node_clusters.resize(nodes.size() + NeighborSearch::kPadding);
  DisjointSets coarse_sets = medium_sets;
  const auto link = [&](uint32_t i, const NeighborSearch::Query& query, NeighborSearch& search) {
    const NeighborSearch::Labels labels{node_clusters.data(), node_clusters[i]};
    const std::span<const uint32_t> neighbors = search.FindNeighbors(i, query, labels, labels);
    for (size_t n = 0; n < neighbors.size(); ++n) {
      coarse_sets.Unite(node_pillars[i], node_pillars[neighbors[n]]);
      if (search.GetSquaredDistance(n) <= query.max_inner_squared_distance)
        medium_sets.Unite(node_pillars[i], node_pillars[neighbors[n]]);
    }
  };
  ForEachNeighborQuery(nodes, PillarGrid::kCellSize * (1 << kCellShift), kCoarseScale, kMediumScale,
                       link);
  scales.emplace_back(medium_sets);
  scales.emplace_back(coarse_sets);
}

}  // namespace

ClusterHierarchy ClusterPillars(const PillarGrid& grid, bool with_other_scales) {
  DisjointSets sets(grid.pillars().size());
  DisjointSets fine_sets(grid.pillars().size());
  LinkPillars(grid.pillars(), sets, fine_sets);
  MergeGrazingSurfaces(grid, sets);
  MergeRoofFragments(grid, sets);
  ClusterHierarchy hierarchy{Partition(sets)};
  if (with_other_scales) {
    hierarchy.other_scales.emplace_back(fine_sets);
    AppendCoarseScales(grid.pillars(), hierarchy.clusters, std::move(sets), hierarchy.other_scales);
  }
  return hierarchy;
}

bool IsSensorMount(const PillarGrid& grid, std::span<const uint32_t> pillar_indices) {
  double min_distance = kInfinity;
  float clearance = std::numeric_limits<float>::max();
  Bounds bounds;
  for (const uint32_t index : pillar_indices) {
    const Pillar& pillar = grid.pillars()[index];
    if (pillar.ComputeRange() > 2.5F) return false;
    clearance = std::min(clearance, pillar.bottom);
    for (uint32_t v = pillar.voxel_begin; v < pillar.voxel_end; ++v) {
      bounds.Include(grid.voxels()[v].position());
      min_distance = std::min(min_distance, Length(grid.voxels()[v].position()));
    }
  }
  // It touches the sensor, or is a flat surface just below it, such as a roof or a bonnet.
  return min_distance < 0.35 ||
         (bounds.size().z < 0.6 && bounds.max.z > -1.2 && bounds.max.z < 0.15 && clearance > 0.4F);
}

}  // namespace anyview
