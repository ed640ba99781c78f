#include "tests/benchmark/baseline_histogram.h"

#include <algorithm>
#include <cmath>

namespace anyview {

std::vector<int64_t> ComputeBaselineHistogram(const std::vector<FloatPoint>& points,
                                              float bin_width) {
  std::vector<int64_t> counts(64);
  const float inverse_bin_width = 1 / bin_width;
  for (size_t i = 0; i < points.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const float dx = points[i].x - points[j].x;
      const float dy = points[i].y - points[j].y;
      const float dz = points[i].z - points[j].z;
      ++counts[std::min(
          63, static_cast<int>(std::sqrt(dx * dx + dy * dy + dz * dz) * inverse_bin_width))];
    }
  }
  return counts;
}

}  // namespace anyview
