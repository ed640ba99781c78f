#pragma once

#include "core/cloud/vec3.h"

namespace anyview {

// The bounds and first two moments of a point set. `bounds` does not depend on insertion order;
// the rounding of the sums does.
struct PointStatistics {
  Bounds bounds;
  double count = 0;
  Vec3 first_point;  // The sums are relative to it, which avoids cancellation at large coordinates.
  Vec3 sums;
  Vec3 squares;

  void Include(const Vec3& point) {
    if (count++ == 0) first_point = point;
    bounds.Include(point);
    const Vec3 p = point - first_point;
    sums = sums + p;
    squares = squares + Vec3{p.x * p.x, p.y * p.y, p.z * p.z};
  }
};

}  // namespace anyview
