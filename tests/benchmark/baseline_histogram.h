#pragma once

#include <cstdint>
#include <vector>

namespace anyview {

struct FloatPoint {
  float x;
  float y;
  float z;
};

// Computes the 64-bin separation histogram with a scalar nested loop: the kernel's baseline.
std::vector<int64_t> ComputeBaselineHistogram(const std::vector<FloatPoint>& points,
                                              float bin_width);

}  // namespace anyview
