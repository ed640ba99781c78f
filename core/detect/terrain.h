#pragma once

#include <optional>
#include <span>

#include "core/detect/ground_plane.h"
#include "core/detect/leveled_sweep.h"

namespace anyview {

// Sets each point's height above the terrain, which may deviate from `plane` with slopes of up to
// 1 in 5, and have kerbs. Without a plane the ground is taken to have been removed: the terrain is
// then just below the lower envelope of the points, and no point belongs to it.
void ComputeHeights(const std::optional<Plane>& plane, std::span<LeveledPoint> points);

}  // namespace anyview
