#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/kernels/cell_columns.h"

namespace anyview {

// Returns the permutation of [0, indices.size()) that sorts cells[indices[i]] in Morton order
// (Z-order), which preserves spatial locality. indices.size() must be below 2^22.
std::vector<size_t> SortInMortonOrder(const CellColumns& cells, std::span<const size_t> indices);

}  // namespace anyview
