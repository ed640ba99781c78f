#pragma once

#include <absl/container/flat_hash_set.h>

#include <span>

#include "core/cloud/point_cloud.h"

namespace anyview {

// Returns the static background of a fixed sensor in world coordinates: one point for each 20 cm
// cell that is occupied in more than half of `empty_sweeps`, which must be valid. The majority vote
// keeps transient objects out.
PointCloud LearnBackground(std::span<const PointCloud> empty_sweeps);

// A proximity test against a point cloud.
class Background {
 public:
  Background() = default;
  explicit Background(const PointCloud& cloud);

  // True within 10 cm of one of its points along every axis, and false beyond 30 cm along any.
  bool Contains(const Vec3& p) const;

  bool empty() const { return cell_hashes_.empty(); }

 private:
  absl::flat_hash_set<uint64_t> cell_hashes_;
};

}  // namespace anyview
