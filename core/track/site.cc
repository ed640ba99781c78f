#include "core/track/site.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>

#include "core/base/errors.h"
#include "core/base/status_macros.h"

namespace anyview {
namespace {

// Map coordinates reach 1e7 m.
constexpr double kMaxSiteCoordinate = 1e9;

absl::Status CheckVertices(std::span<const Point2> vertices) {
  for (const Point2& p : vertices) {
    if (!(std::abs(p.x) <= kMaxSiteCoordinate && std::abs(p.y) <= kMaxSiteCoordinate)) {
      return MakeError(reason::kBadSite, "coordinates must be within {} m of 0, got ({}, {})",
                       kMaxSiteCoordinate, p.x, p.y);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckGeometry(const Line& line) {
  RETURN_IF_ERROR(CheckVertices(std::array{line.start, line.end}));
  if (std::hypot(line.end.x - line.start.x, line.end.y - line.start.y) < 1e-3)
    return MakeError(reason::kBadSite, "start and end must be at least 1 mm apart");
  return absl::OkStatus();
}

absl::Status CheckGeometry(const Zone& zone) {
  const std::vector<Point2>& polygon = zone.polygon;
  if (polygon.size() > Site::kMaxVertexCount) {
    return MakeError(reason::kTooLarge, "polygon has {} vertices; the limit is {}", polygon.size(),
                     Site::kMaxVertexCount);
  }
  if (polygon.size() < 3)
    return MakeError(reason::kBadSite, "polygon needs at least 3 vertices, got {}", polygon.size());
  RETURN_IF_ERROR(CheckVertices(polygon));
  for (size_t i = 2; i < polygon.size(); ++i) {
    const double cross = (polygon[i - 1].x - polygon[0].x) * (polygon[i].y - polygon[0].y) -
                         (polygon[i - 1].y - polygon[0].y) * (polygon[i].x - polygon[0].x);
    if (std::abs(cross) > 1e-6) return absl::OkStatus();
  }
  return MakeError(reason::kBadSite, "polygon has no area: its vertices are collinear");
}

template <typename Shape>
absl::Status CheckShapes(std::string_view field, const std::vector<Shape>& shapes,
                         bool needs_names) {
  if (shapes.size() > Site::kMaxRegionCount) {
    return MakeError(reason::kTooLarge, "the site has {} {}; the limit is {}", shapes.size(), field,
                     Site::kMaxRegionCount);
  }
  absl::flat_hash_set<std::string_view> names;
  for (size_t i = 0; i < shapes.size(); ++i) {
    const std::string& name = shapes[i].name;
    if (name.size() > Site::kMaxNameLength) {
      return MakeError(reason::kTooLarge, "{}[{}].name has {} bytes; the limit is {}", field, i,
                       name.size(), Site::kMaxNameLength);
    }
    if (needs_names && name.empty())
      return MakeError(reason::kBadSite, "{}[{}].name must not be empty", field, i);
    if (needs_names && !names.insert(name).second)
      return MakeError(reason::kBadSite, "{}[{}].name '{}' is not unique", field, i, name);
    if (const absl::Status status = CheckGeometry(shapes[i]); !status.ok())
      return AnnotateStatus(fmt::format("{}[{}]", field, i), status);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Validate(const Site& site) {
  RETURN_IF_ERROR(CheckShapes("lines", site.lines, true));
  RETURN_IF_ERROR(CheckShapes("zones", site.zones, true));
  return CheckShapes("masks", site.masks, false);
}

}  // namespace anyview
