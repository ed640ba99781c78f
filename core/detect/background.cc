#include "core/detect/background.h"

#include <algorithm>
#include <vector>

#include "core/cloud/lattice.h"

namespace anyview {
namespace {

constexpr double kBackgroundCellSize = 0.2;

uint64_t HashBackgroundCell(const Vec3& p) {
  return HashCell(Lattice(kBackgroundCellSize).Quantize(p).value_or(Cell{}));
}

}  // namespace

PointCloud LearnBackground(std::span<const PointCloud> empty_sweeps) {
  const std::vector<Background> per_sweep(empty_sweeps.begin(), empty_sweeps.end());
  absl::flat_hash_set<uint64_t> emitted_cells;
  PointCloud background;
  for (const PointCloud& sweep : empty_sweeps) {
    ForEachReturn(sweep, [&](size_t, const Vec3& p) {
      if (emitted_cells.contains(HashBackgroundCell(p))) return;
      const size_t sweep_count = std::ranges::count_if(
          per_sweep, [&](const Background& other) { return other.Contains(p); });
      if (2 * sweep_count <= per_sweep.size()) return;
      emitted_cells.insert(HashBackgroundCell(p));
      background.points.push_back(p);
    });
  }
  return background;
}

Background::Background(const PointCloud& cloud) {
  ForEachReturn(cloud, [&](size_t, const Vec3& p) { cell_hashes_.insert(HashBackgroundCell(p)); });
}

bool Background::Contains(const Vec3& p) const {
  if (cell_hashes_.contains(HashBackgroundCell(p))) return true;
  for (int corner = 0; corner < 8; ++corner) {
    const auto get_offset = [&](int axis) {
      return (corner >> axis & 1) != 0 ? kBackgroundCellSize / 2 : -kBackgroundCellSize / 2;
    };
    if (cell_hashes_.contains(
            HashBackgroundCell(p + Vec3{get_offset(0), get_offset(1), get_offset(2)})))
      return true;
  }
  return false;
}

}  // namespace anyview
