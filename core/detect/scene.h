#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <span>

#include "core/cloud/point_cloud.h"
#include "core/detect/background.h"
#include "core/recognize/find.h"

// Segmentation of sweeps and of roughly cut objects, without a model.
namespace anyview {

// Returns BAD_SEARCH if a minimum exceeds its maximum.
absl::Status Validate(const Search& search);

// Removes the ground and clusters the remaining points. `background` is in the sweep's world
// coordinates. The result does not depend on the order of the points.
absl::StatusOr<Scene> Segment(const PointCloud& sweep, const Search& search = {},
                              const Background& background = {});

// Returns the given rows of a sweep, with `pose`, which is normally Scene::pose.
PointCloud Crop(const PointCloud& sweep, const Pose& pose, std::span<const uint32_t> rows);

// Returns a roughly cut object without the ground around it, or unchanged if it has none. `cloud`
// is valid, and level once its pose is applied.
PointCloud StripGround(const PointCloud& cloud);

}  // namespace anyview
