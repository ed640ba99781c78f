#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/cloud/cell_set.h"
#include "core/cloud/point_cloud.h"
#include "core/kernels/binning.h"
#include "core/kernels/cell_columns.h"

namespace anyview {

// The cells of a view and the histogram of their pairwise separations. Insert only records cells;
// Update adds the pairs of new cells and subtracts those of evicted cells.
class IncrementalHistogram {
 public:
  // `binning` must be valid. `cap` is the maximum cell count; 0 means unlimited.
  IncrementalHistogram(const Binning& binning, size_t cap);

  // See CellSet.
  void Insert(const PointCloud& cloud, const Lattice& lattice, PointStatistics& statistics) {
    cells_.Insert(cloud, lattice, statistics);
  }

  void Update();

  // Valid from Update until the next Insert.
  std::span<const CellSet::Entry> cells() const { return cells_.entries(); }
  std::span<const int64_t> counts() const { return counts_; }

  size_t bytes() const { return cells_.bytes() + counts_.size() * sizeof(int64_t); }

 private:
  Binning binning_;
  CellSet cells_;
  std::vector<int64_t> counts_;
};

// Subtracts from `counts` every pair with at least one index >= `first`.
void SubtractPairs(const CellColumns& cells, size_t first, const Binning& binning,
                   std::span<int64_t> counts);

}  // namespace anyview
