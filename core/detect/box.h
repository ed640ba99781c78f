#pragma once

#include <span>

#include "core/cloud/box.h"

namespace anyview {

// L-shape fitting: returns the heading whose bounding rectangle has the points closest to its
// sides, so that the two visible sides of a vehicle give its heading. At most 48 points at a
// regular stride are used. `points` is finite and not empty.
double FitHeading(std::span<const Vec3> points);

// Returns the smallest box around `points` whose sides are parallel or perpendicular to `heading`.
Box FitBox(std::span<const Vec3> points, double heading);

}  // namespace anyview
