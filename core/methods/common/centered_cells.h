#pragma once

#include <cstddef>
#include <span>

#include "core/cloud/cell_set.h"
#include "core/kernels/cell_columns.h"

namespace anyview {

// A view's cells and robust statistics of them, in lattice steps from their median.
struct CenteredCells {
  // The inliers, sorted by z, y and x, followed by the outliers.
  CellColumns cells;
  size_t inlier_count = 0;
  Cell median;
  float radius = 0;  // The median distance from the median.
  float floor = 0;   // The lower boundary of the cells at the 3rd percentile of z.
  float height = 0;  // From `floor` to the 97th percentile; at least 1.
};

// `entries` is not empty, and the result does not depend on its order. `lattice_step` is in metres.
CenteredCells CenterAndFilterCells(std::span<const CellSet::Entry> entries, double lattice_step);

}  // namespace anyview
