#pragma once

#include <cstddef>
#include <vector>

#include "core/cloud/point_cloud.h"
#include "core/cloud/point_statistics.h"

namespace anyview {

// A classifier's input for one view.
struct FeatureVector {
  size_t cell_count = 0;  // The number of cells that `values` was computed from.
  double radius = 0;      // The median distance of the cells from their median, in metres.
  std::vector<float> values;
};

// The minimum number of occupied cells from which features are extracted.
inline constexpr size_t kMinCellCount = 4;

// Accumulates the points of one view in a method's own representation. Not thread-safe.
class FeatureExtractor {
 public:
  virtual ~FeatureExtractor() = default;

  // `cloud` must be valid and satisfy the method's InputSpec. The points that are not dropped are
  // added to `statistics`.
  virtual void AddPoints(const PointCloud& cloud, PointStatistics& statistics) = 0;

  // The result depends only on the set of points added, not on their order or chunking. With fewer
  // than kMinCellCount cells, only `cell_count` is set.
  virtual FeatureVector ExtractFeatures() = 0;

  // Heap memory in use.
  virtual size_t bytes() const = 0;
};

}  // namespace anyview
