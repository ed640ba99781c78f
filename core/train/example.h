#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <span>
#include <string>

#include "core/cloud/mesh.h"

namespace anyview {

struct Example {
  std::string name;  // For error messages.
  std::string label;
  Shape shape;
};

// Called for each example that training cannot use.
using SkipHandler = std::function<void(const Example& example, const absl::Status& error)>;

// Returns the points by which `shape` is classified. A cloud is returned unchanged. A mesh gives
// samples of its entire surface if `sample_surface`, and otherwise one simulated scan.
absl::StatusOr<PointCloud> ConvertToPointCloud(Shape shape, bool sample_surface);

// Returns the length, width and height, with the length along the longer horizontal axis. At each
// end of an axis, `trim_fraction` of the points are ignored. `points` is finite and not empty.
Vec3 MeasureDimensions(std::span<const Vec3> points, double trim_fraction = 0.02);

}  // namespace anyview
