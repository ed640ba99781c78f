#pragma once

#include <span>
#include <vector>

#include "core/cloud/vec3.h"

namespace anyview {

// Returns the `any-pose` features in the layout of cube_field.h. `points` are those of a UnitShape,
// in random order. Stored models depend on every constant of the implementation.
std::vector<float> ComputeAnyPoseFeatures(std::span<const Vec3> points, bool aligned);

}  // namespace anyview
