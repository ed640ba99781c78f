#include "core/evaluate/parameter_grid.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "core/base/errors.h"

namespace anyview {

absl::StatusOr<std::vector<GridPoint>> ExpandGrid(std::span<const GridAxis> axes) {
  std::vector<GridPoint> points(1);
  for (const GridAxis& axis : axes) {
    if (axis.values.empty())
      return InvalidArgumentError("parameter '{}' has no values", axis.parameter);
    if (std::ranges::count(axes, axis.parameter, &GridAxis::parameter) > 1)
      return InvalidArgumentError("parameter '{}' is given more than once", axis.parameter);
    if (points.size() * axis.values.size() > kMaxGridPointCount)
      return InvalidArgumentError("a sweep may have at most {} settings", kMaxGridPointCount);
    for (const GridPoint& prefix : std::exchange(points, {})) {
      for (const std::string& value : axis.values)
        points.emplace_back(prefix).emplace_back(axis.parameter, value);
    }
  }
  return points;
}

std::string FormatGridPoint(const GridPoint& point) {
  return absl::StrJoin(point, " ", absl::PairFormatter("="));
}

}  // namespace anyview
