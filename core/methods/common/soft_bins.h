#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace anyview {

// Linear interpolation between the bins `lower` and `lower + 1`, which keeps a histogram
// continuous when a value crosses a bin edge.
struct SoftBin {
  int32_t lower;
  float upper_weight;

  // `position` runs from 0 to 1 across `bin_count` >= 2 bins.
  SoftBin(float position, size_t bin_count) {
    const auto last_bin = static_cast<float>(bin_count - 1);
    const float coordinate =
        std::min(std::max(0.0F, position * static_cast<float>(bin_count) - 0.5F), last_bin);
    lower = static_cast<int32_t>(std::min(coordinate, last_bin - 1));
    upper_weight = coordinate - static_cast<float>(lower);
  }
};

// SoftBin of position(0) to position(count - 1), as a structure of arrays for auto-vectorization.
struct SoftBins {
  std::vector<int32_t> lower;
  std::vector<float> upper_weight;

  template <typename Position>
  SoftBins(size_t count, size_t bin_count, Position position) : lower(count), upper_weight(count) {
    for (size_t i = 0; i < count; ++i) {
      const SoftBin bin(position(i), bin_count);
      lower[i] = bin.lower;
      upper_weight[i] = bin.upper_weight;
    }
  }
};

}  // namespace anyview
