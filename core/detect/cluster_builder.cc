#include "core/detect/cluster_builder.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/sort.h"
#include "core/detect/box.h"

namespace anyview {
namespace {

bool MatchesFilter(const Box& box, const Search& search) {
  const double size = std::max(box.size.x, box.size.z);
  if (size < search.min_size || size > search.max_size) return false;
  return !search.region || search.region->ComputeDistance(box.centre) == 0;
}

}  // namespace

void ClusterBuilder::AddVoxels(std::span<const uint32_t> voxel_indices) {
  const size_t source = add_count_++;
  point_indices_.clear();
  positions_.clear();
  // The points of consecutive voxels are copied together.
  uint32_t run_begin = 0;
  uint32_t run_end = 0;
  const auto append_run = [&] {
    const std::span<const uint32_t> run = grid_.GetPointIndices(run_begin, run_end);
    point_indices_.insert(point_indices_.end(), run.begin(), run.end());
  };
  for (const uint32_t voxel : voxel_indices) {
    if (std::exchange(is_assigned_[voxel], 1) != 0) continue;
    const Vec3 position = grid_.voxels()[voxel].position();
    positions_.push_back(position);
    if (voxel != run_end) {
      append_run();
      run_begin = voxel;
    }
    run_end = voxel + 1;
  }
  append_run();
  if (point_indices_.empty() || point_indices_.size() < search_.min_points) return;

  // The heading comes from the voxels, whose order does not depend on that of the points.
  const double heading = FitHeading(positions_);
  Cluster cluster{.rows = point_indices_};
  Sort(cluster.rows);
  const YawRotation rotation(heading);
  Bounds bounds;
  float clearance = std::numeric_limits<float>::max();
  for (uint32_t& row : cluster.rows) {
    const LeveledPoint& p = sweep_.points[row];
    bounds.Include(rotation.ApplyInverse(p.position()));
    clearance = std::min(clearance, p.height);
    row = sweep_.rows[row];
  }
  cluster.clearance = clearance;
  cluster.box = NormalizeBox({rotation(bounds.centre()), bounds.size(), heading});
  cluster.box.centre = cluster.box.centre + sweep_.sensor;
  if (!MatchesFilter(cluster.box, search_)) return;
  cluster.estimated_box = cluster.box;
  clusters_.push_back(std::move(cluster));
  sources_.push_back(source);
}

void ClusterBuilder::AddPillars(std::span<const uint32_t> pillar_indices) {
  voxel_indices_.clear();
  for (const uint32_t index : pillar_indices) {
    const Pillar& pillar = grid_.pillars()[index];
    for (uint32_t v = pillar.voxel_begin; v < pillar.voxel_end; ++v) voxel_indices_.push_back(v);
  }
  AddVoxels(voxel_indices_);
}

ClusterBuilder::Result ClusterBuilder::Build() {
  std::vector<size_t> order(clusters_.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<double> distances(clusters_.size());
  for (const size_t i : order) distances[i] = Length(clusters_[i].box.centre - sweep_.sensor);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return distances[i]; });
  Result result{sweep_.scene};
  result.scene.clusters.reserve(order.size());
  for (const size_t i : order) {
    result.scene.clusters.push_back(std::move(clusters_[i]));
    result.sources.push_back(sources_[i]);
  }
  return result;
}

}  // namespace anyview
