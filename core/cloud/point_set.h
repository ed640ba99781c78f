#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/cloud/point_cloud.h"
#include "core/cloud/point_statistics.h"

namespace anyview {

// The distinct points of one view, for methods without a lattice, limited to `cap` points by
// bottom-k sampling. Neither its content nor its order depends on insertion order.
class PointSet {
 public:
  // `cap` is positive.
  explicit PointSet(size_t cap) : cap_(cap) {}

  // Inserts the returns of a valid cloud, and adds them to `statistics`.
  void Insert(const PointCloud& cloud, PointStatistics& statistics);

  // Sorted by hash, so every prefix is a uniform sample. Valid until the next Insert.
  std::span<const Vec3> GetPoints();

  size_t bytes() const { return points_.capacity() * sizeof(Vec3); }

 private:
  void SortAndTruncate();

  size_t cap_;
  uint64_t max_retained_hash_ = std::numeric_limits<uint64_t>::max();
  size_t sorted_count_ = 0;
  std::vector<Vec3> points_;
};

}  // namespace anyview
