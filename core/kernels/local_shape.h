#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/kernels/cell_columns.h"

namespace anyview {

// Covariance features of one cell's neighborhood. The last three lie in [0, 1].
struct LocalShape {
  float neighbor_weight = 0;  // The total Epanechnikov weight; the center contributes 1.
  float width_ratio = 0;      // 0 for collinear cells.
  float thickness_ratio = 0;  // 0 for coplanar cells.
  float horizontality = 0;    // 1 on a horizontal surface, 0 on a vertical one.
};

// Returns result[r][i], the shape within radii[r] lattice steps of cells[centers[i]], identical on
// every instruction set. Only the first `count` cells are used; they must be sorted by z and lie
// within 2^23 of the origin. Each radius must be an integer <= 90.
std::vector<std::vector<LocalShape>> ComputeLocalShapes(const CellColumns& cells, size_t count,
                                                        std::span<const size_t> centers,
                                                        std::span<const float> radii);

}  // namespace anyview
