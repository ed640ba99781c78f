#include "core/detect/labeled_sweep.h"

#include <algorithm>

#include "core/base/errors.h"

namespace anyview {

bool IsInLabeledRegion(const SweepInfo& info, const LabeledRegion& region, const Vec3& position) {
  const auto contains = [&](const std::optional<AzimuthRange>& range) {
    return !range || range->Contains(position);
  };
  return std::hypot(position.x, position.y) <= region.max_range && contains(region.azimuths) &&
         contains(info.labeled_azimuths) &&
         (!region.bounds || region.bounds->ComputeDistance(position) == 0);
}

absl::Status CheckBoxesAreNearSweep(const LabeledSweep& sweep) {
  const Bounds bounds = ComputeBounds(sweep.cloud.points);
  for (const LabeledBox& labeled : sweep.info.boxes) {
    const Vec3& center = labeled.box.centre;
    if (!bounds.empty() && bounds.ComputeDistance(center) <= std::max(20.0, Length(bounds.size())))
      continue;
    return InvalidArgumentError(
        "{}: the box at ({:.1f}, {:.1f}, {:.1f}) is {:.0f} m outside the points of {}: boxes must "
        "be in metres, in the sensor's frame",
        labeled.source, center.x, center.y, center.z, bounds.ComputeDistance(center),
        sweep.info.name);
  }
  return absl::OkStatus();
}

}  // namespace anyview
