#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <utility>
#include <vector>

namespace anyview {

inline constexpr size_t kMaxGridPointCount = 10000;

struct GridAxis {
  std::string parameter;
  std::vector<std::string> values;
};

// The parameter name and value of each axis, in the order of the axes.
using GridPoint = std::vector<std::pair<std::string, std::string>>;

// Returns the Cartesian product of `axes`, with the last axis varying fastest. Without axes, that
// is one empty point. Fails on an empty axis, a repeated parameter or too many points.
absl::StatusOr<std::vector<GridPoint>> ExpandGrid(std::span<const GridAxis> axes);

// Returns text such as "grid=20 components=50".
std::string FormatGridPoint(const GridPoint& point);

}  // namespace anyview
