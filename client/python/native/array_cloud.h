#pragma once

#include <absl/status/statusor.h>
#include <pybind11/pybind11.h>

#include <optional>
#include <string>

#include "core/cloud/point_cloud.h"

namespace anyview::python {

// A view of the arrays of a NativeCloud (see _points.py), which have any strides. It uses the
// buffer protocol, so one binary works with NumPy 1 and 2. Construction and destruction require the
// GIL.
class ArrayCloud {
 public:
  explicit ArrayCloud(pybind11::handle native_cloud);

  // Copies the points. Does not require the GIL.
  absl::StatusOr<PointCloud> Decode() const;

 private:
  pybind11::buffer_info xyz_;
  std::optional<pybind11::buffer_info> intensity_;
  std::string serialized_transform_;
};

}  // namespace anyview::python
