#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/cloud/lattice.h"
#include "core/kernels/binning.h"

// Scalar reference implementations of the pair kernel, in integer arithmetic where possible.
namespace anyview {

inline size_t ComputeReferenceBin(const DistanceBins& bins, int64_t dx, int64_t dy, int64_t dz) {
  const auto power = [&](int64_t length) {
    int64_t product = 1;
    for (int i = 0; i < bins.norm; ++i)
      product *= std::min<int64_t>(std::abs(length), kMaxBinnedDistance);
    return product;
  };
  const int64_t sum = power(dx) + power(dy) + power(dz);
  int64_t low = 0;
  for (int64_t high = bins.count; high - low > 1;) {
    const int64_t middle = (low + high) / 2;
    (power(middle * bins.width) <= sum ? low : high) = middle;
  }
  return low;
}

inline size_t ComputeReferenceBin(const GroundHeightBins& bins, int64_t dx, int64_t dy,
                                  int64_t dz) {
  const auto bin = [](const RootBins& root, int64_t squared) {
    return std::min<size_t>(
        static_cast<size_t>(root.scale * ApproximateFourthRoot(static_cast<float>(squared))),
        root.count - 1);
  };
  return bin(bins.height, dz * dz) * bins.ground.count + bin(bins.ground, dx * dx + dy * dy);
}

inline size_t ComputeReferenceBin(const Binning& binning, const Cell& a, const Cell& b) {
  return std::visit(
      [&](const auto& bins) {
        return ComputeReferenceBin(bins, int64_t{a.x} - b.x, int64_t{a.y} - b.y,
                                   int64_t{a.z} - b.z);
      },
      binning);
}

inline std::vector<int64_t> ComputeReferenceCounts(std::span<const Cell> cells,
                                                   const Binning& binning) {
  std::vector<int64_t> counts(GetBinCount(binning));
  for (size_t i = 0; i < cells.size(); ++i) {
    for (size_t j = 0; j < i; ++j) ++counts[ComputeReferenceBin(binning, cells[i], cells[j])];
  }
  return counts;
}

}  // namespace anyview
