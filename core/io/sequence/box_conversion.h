#pragma once

#include <absl/status/statusor.h>

#include "core/detect/box.h"

namespace anyview {

// Converts an annotation to Box's convention: the length is the longer horizontal side, and the
// heading is in [-π/2, π/2]. `size` is length, width and height, and `yaw` is in radians. Returns
// an error for a non-finite value or a non-positive size.
absl::StatusOr<Box> MakeCanonicalBox(const Vec3& center, const Vec3& size, double yaw);

}  // namespace anyview
