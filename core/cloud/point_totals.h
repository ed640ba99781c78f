#pragma once

#include <cstddef>

#include "core/cloud/point_cloud.h"

namespace anyview {

// The counts and the bounds of the points of any number of clouds.
struct PointTotals {
  // Applies the cloud's pose, if it has one.
  void Add(const PointCloud& cloud);

  size_t finite_count = 0;
  size_t non_finite_count = 0;
  size_t zero_count = 0;
  bool has_intensity = false;
  Bounds bounds;  // Of the finite points.
};

}  // namespace anyview
