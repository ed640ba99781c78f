#pragma once

#include <span>

#include "core/methods/common/pose_normalization.h"

namespace anyview {

struct WeightedNormal {
  Vec3 direction;  // A unit vector of arbitrary sign.
  double weight = 0;
};

// Manhattan frame estimation: returns the frame whose axes agree with the most normals. Unlike
// principal axes, it is defined for a cube or a square table. The order and signs of the axes are
// arbitrary. `normals` is not empty, and in random order.
Frame EstimateNormalFrame(std::span<const WeightedNormal> normals);

}  // namespace anyview
