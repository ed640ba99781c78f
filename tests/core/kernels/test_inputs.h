#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/base/random.h"
#include "core/kernels/binning.h"
#include "core/kernels/cell_columns.h"

namespace anyview {

using Counts = std::vector<int64_t>;

inline CellColumns MakeCellColumns(const std::vector<Cell>& cells) {
  CellColumns columns(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) columns.Set(i, cells[i]);
  return columns;
}

inline std::vector<float> SampleFloats(size_t count, Random& random) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.SampleUniform(-1, 1));
  return values;
}

inline Binning SampleBinning(Random& random) {
  const auto sample_count = [&](size_t max) {
    return 1 + static_cast<int>(random.SampleIndex(max));
  };
  const auto sample_root_bins = [&](int count) {
    return RootBins::FromMaxLength(count, random.SampleUniform(10, 900));
  };
  if (random.SampleBernoulli(0.4)) {
    return GroundHeightBins{sample_root_bins(sample_count(16)),
                            sample_root_bins(random.SampleBernoulli(0.3) ? 1 : sample_count(16))};
  }
  const int count = sample_count(size_t{16} << (2 * random.SampleIndex(3)));
  return DistanceBins{count, sample_count(std::min(8, kMaxBinnedDistance / count)),
                      random.SampleBernoulli(0.5) ? 2 : sample_count(5)};
}

}  // namespace anyview
