#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>

#include "core/cloud/point_cloud.h"
#include "core/detect/background.h"
#include "core/recognize/find.h"
#include "core/recognize/model.h"

namespace anyview {

// Finds and classifies the objects of a sweep. `background` is in the sweep's world coordinates.
// The result does not depend on the order of the points. `cancelled` is polled between objects; if
// it returns true, the call fails with CANCELLED.
absl::StatusOr<Findings> FindObjects(const std::shared_ptr<const Model>& model,
                                     const PointCloud& sweep, const Search& search = {},
                                     const Background& background = {},
                                     const std::function<bool()>& cancelled = {});

// Whether a box of `size`, whose bottom is `clearance` above the ground, fits the class. Occlusion
// can make an object smaller than its class or hide its base, but seldom hides its top.
bool HasPlausibleDimensions(const Vec3& size, double clearance, const ObjectClass& object_class);

}  // namespace anyview
