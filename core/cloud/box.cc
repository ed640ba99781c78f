#include "core/cloud/box.h"

#include <algorithm>
#include <numbers>
#include <utility>

namespace anyview {

std::array<Vec3, 4> Box::Corners() const {
  const YawRotation rotation(heading);
  const auto get_corner = [&](double along, double across) {
    return centre + rotation({along * size.x / 2, across * size.y / 2, 0});
  };
  return {get_corner(1, 1), get_corner(-1, 1), get_corner(-1, -1), get_corner(1, -1)};
}

Box NormalizeBox(Box box) {
  if (box.size.y > box.size.x) {
    std::swap(box.size.x, box.size.y);
    box.heading += Radians(90);
  }
  box.heading = std::remainder(box.heading, std::numbers::pi);
  return box;
}

Box TransformBox(const Box& box, const Pose& pose) {
  const Rotation rotation(pose.orientation);
  const Vec3 forward = rotation(YawRotation(box.heading)({1, 0, 0}));
  return NormalizeBox(
      {rotation(box.centre) + pose.position, box.size, std::atan2(forward.y, forward.x)});
}

// Sutherland-Hodgman clipping in the frame of `b`, then the shoelace formula.
double ComputeFootprintOverlap(const Box& a, const Box& b) {
  const Vec3 offset = a.centre - b.centre;
  const double max_distance = (a.size.x + a.size.y + b.size.x + b.size.y) / 2;
  if (offset.x * offset.x + offset.y * offset.y >= max_distance * max_distance) return 0;

  // A clip adds at most half as many vertices as the polygon has, even with rounding errors.
  using Polygon = std::array<Vec3, 20>;
  Polygon polygon;
  const Box relative{YawRotation(b.heading).ApplyInverse(offset), a.size, a.heading - b.heading};
  std::ranges::copy(relative.Corners(), polygon.begin());
  size_t vertex_count = 4;
  for (double Vec3::* axis : {&Vec3::x, &Vec3::y}) {
    for (const double sign : {1.0, -1.0}) {
      Polygon clipped;
      size_t clipped_count = 0;
      for (size_t i = 0; i < vertex_count; ++i) {
        const Vec3& from = polygon[i];
        const Vec3& to = polygon[(i + 1) % vertex_count];
        const double from_depth = b.size.*axis / 2 - sign * from.*axis;
        const double to_depth = b.size.*axis / 2 - sign * to.*axis;
        if (from_depth >= 0) clipped[clipped_count++] = from;
        if ((from_depth >= 0) != (to_depth >= 0))
          clipped[clipped_count++] = from + (to - from) * (from_depth / (from_depth - to_depth));
      }
      polygon = clipped;
      vertex_count = clipped_count;
    }
  }
  double area = 0;
  for (size_t i = 0; i < vertex_count; ++i)
    area += Cross(polygon[i], polygon[(i + 1) % vertex_count]).z / 2;
  return std::max(0.0, area);
}

double ComputeFootprintIou(const Box& a, const Box& b) {
  const double overlap = ComputeFootprintOverlap(a, b);
  return overlap > 0 ? overlap / (a.size.x * a.size.y + b.size.x * b.size.y - overlap) : 0;
}

}  // namespace anyview
