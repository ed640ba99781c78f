#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/random.h"
#include "core/cloud/point_cloud.h"

namespace anyview {

// A uniform sample of at most kCapacity returns, by reservoir sampling. Not thread-safe.
class PointReservoir {
 public:
  static constexpr size_t kCapacity = 4096;

  // Adds the returns of a valid cloud.
  void Add(const PointCloud& cloud);

  // In world coordinates, with the latest sensor position. It has intensities only if every added
  // cloud had them.
  const PointCloud& sample() const { return sample_; }
  uint64_t return_count() const { return return_count_; }
  size_t bytes() const;

 private:
  PointCloud sample_;
  uint64_t return_count_ = 0;
  bool has_intensity_ = true;
  Random random_{0};
};

}  // namespace anyview
