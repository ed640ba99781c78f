#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "core/methods/common/soft_bins.h"

namespace anyview {

// A two-dimensional histogram that is appended to a feature vector.
class FeatureBlock {
 public:
  FeatureBlock(std::vector<float>& features, size_t row_count, size_t column_count)
      : features_(features),
        offset_(features.size()),
        size_(row_count * column_count),
        column_count_(column_count) {
    features.resize(offset_ + size_);
  }

  float& operator[](size_t i) { return features_[offset_ + i]; }

  // Adds weight(i) at (rows[i], first_column + columns[i]) by bilinear interpolation.
  template <typename Weight>
  void Add(const SoftBins& rows, const SoftBins& columns, Weight weight, size_t first_column = 0) {
    // The four corner weights are accumulated in one SIMD vector, and scattered afterwards.
    using Corners = std::array<float, 4>;
    constexpr Corners kNextRow = {0, 0, 1, 1};
    constexpr Corners kNextColumn = {0, 1, 0, 1};
    std::vector<Corners> sums(size_ - column_count_ - 1 - first_column);
    for (size_t i = 0; i < rows.lower.size(); ++i) {
      const float row = 1 - rows.upper_weight[i];
      const float column = 1 - columns.upper_weight[i];
      const float total_weight = weight(i);
      Corners& sum = sums[rows.lower[i] * column_count_ + columns.lower[i]];
      for (size_t k = 0; k < 4; ++k)
        sum[k] += total_weight * std::abs((kNextRow[k] - row) * (kNextColumn[k] - column));
    }
    for (size_t i = 0; i < sums.size(); ++i) {
      for (size_t k = 0; k < 4; ++k)
        (*this)[first_column + i + k / 2 * column_count_ + k % 2] += sums[i][k];
    }
  }

  // Normalizes to a sum of 1, takes square roots and multiplies by `weight`, so that Euclidean
  // distances between blocks are proportional to Hellinger distances.
  void Normalize(float weight) {
    const std::span<float> values(&features_[offset_], size_);
    float total = 0;
    for (const float value : values) total += value;
    const float scale = total > 0 ? weight * weight / total : 0;
    for (float& value : values) value = std::sqrt(std::max(0.0F, value * scale));
  }

 private:
  std::vector<float>& features_;
  size_t offset_;
  size_t size_;
  size_t column_count_;
};

}  // namespace anyview
