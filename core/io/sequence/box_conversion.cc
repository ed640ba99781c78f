#include "core/io/sequence/box_conversion.h"

#include <cmath>
#include <utility>

#include "core/base/errors.h"

namespace anyview {

absl::StatusOr<Box> MakeCanonicalBox(const Vec3& center, const Vec3& size, double yaw) {
  if (!IsFinite(center) || !std::isfinite(yaw)) {
    return InvalidArgumentError("the box's centre ({}, {}, {}) and yaw ({}) must be finite",
                                center.x, center.y, center.z, yaw);
  }
  for (const auto& [name, value] :
       {std::pair{"length", size.x}, {"width", size.y}, {"height", size.z}}) {
    if (!std::isfinite(value) || value <= 0)
      return InvalidArgumentError("{} must be finite and positive, got {}", name, value);
  }
  return NormalizeBox({center, size, yaw});
}

}  // namespace anyview
