#pragma once

#include <absl/status/statusor.h>

#include <list>
#include <vector>

#include "core/track/track.h"

namespace anyview {

// The chunks of a sweep, merged into one cloud for each sensor. The sweep must outlive it.
class SensorClouds {
 public:
  // Fails with BAD_POSE, TOO_LARGE, or the errors of Validate(PointCloud).
  static absl::StatusOr<SensorClouds> Create(const Sweep& sweep);

  // In order of their first chunks, whose frames they have. Empty chunks without a pose are left
  // out.
  const std::vector<const PointCloud*>& clouds() const { return clouds_; }

 private:
  std::vector<const PointCloud*> clouds_;
  std::list<PointCloud> merged_;
};

}  // namespace anyview
