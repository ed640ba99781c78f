#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/kernels/binning.h"
#include "core/kernels/cell_columns.h"

namespace anyview {

// The half-open interval [begin, end).
struct IndexRange {
  size_t begin = 0;
  size_t end = 0;
};

// Adds to `counts` every pair (i, j) with i in `rows`, j in `columns` and j < i. Dispatches to the
// best supported instruction set; all give the same result. `binning` must be valid, and `counts`
// must hold GetBinCount(binning) values.
void CountPairs(const CellColumns& cells, IndexRange rows, IndexRange columns,
                const Binning& binning, std::span<int64_t> counts);

}  // namespace anyview
