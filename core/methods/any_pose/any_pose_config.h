#pragma once

#include "core/methods/common/whole_shape_config.h"

// The `any-pose` method classifies complete shapes in any rotation. WholeShapeConfig is its entire
// configuration.
namespace anyview {

inline constexpr const char* kAnyPoseMethodName = "any-pose";

}  // namespace anyview
