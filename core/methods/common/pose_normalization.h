#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/cloud/vec3.h"

namespace anyview {

// An orthonormal basis.
using Frame = std::array<Vec3, 3>;

inline Vec3 TransformToFrame(const Frame& frame, const Vec3& p) {
  return {Dot(frame[0], p), Dot(frame[1], p), Dot(frame[2], p)};
}

// Points normalized for translation and scale, without outliers.
struct UnitShape {
  // The mean is 0 and the mean squared norm is 1. Empty if the input's variance is zero.
  std::vector<Vec3> points;
  double radius = 0;  // The input's root-mean-square distance from its mean.
};

// `points` is not empty. Their order is preserved.
UnitShape NormalizeShape(std::span<const Vec3> points);

// PCA-STD: returns the principal axes of centered points, by ascending variance, each oriented
// towards the side with the larger sum of squares. Deterministic also for equal eigenvalues.
Frame ComputePrincipalFrame(std::span<const Vec3> points);

}  // namespace anyview
