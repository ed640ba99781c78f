#include "core/cloud/point_totals.h"

#include <cmath>

namespace anyview {
namespace {

using CoordinatePair = double __attribute__((vector_size(16)));

void AccumulatePoints(std::span<const Vec3> points, const auto& transform, PointTotals& totals) {
  // Overlapping pairs of coordinates stay in four SIMD registers.
  auto& [min, max] = totals.bounds;
  CoordinatePair min_xy = {min.x, min.y};
  CoordinatePair min_yz = {min.y, min.z};
  CoordinatePair max_xy = {max.x, max.y};
  CoordinatePair max_yz = {max.y, max.z};
  size_t non_finite_count = 0;
  size_t zero_count = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    __builtin_prefetch(&points[std::min(i + 128, points.size() - 1)]);
    const Vec3& point = points[i];
    // One test passes all returns, except those whose sum overflows.
    const double sum = std::abs(point.x) + std::abs(point.y) + std::abs(point.z);
    if (!(sum > 0 && sum < kInfinity)) {
      if (!IsFinite(point)) {
        ++non_finite_count;
        continue;
      }
      zero_count += sum == 0 ? 1 : 0;
    }
    const Vec3& p = transform(point);
    const CoordinatePair xy = {p.x, p.y};
    const CoordinatePair yz = {p.y, p.z};
    min_xy = min_xy < xy ? min_xy : xy;
    min_yz = min_yz < yz ? min_yz : yz;
    max_xy = max_xy > xy ? max_xy : xy;
    max_yz = max_yz > yz ? max_yz : yz;
  }
  min = {min_xy[0], min_xy[1], min_yz[1]};
  max = {max_xy[0], max_xy[1], max_yz[1]};
  totals.finite_count += points.size() - non_finite_count;
  totals.non_finite_count += non_finite_count;
  totals.zero_count += zero_count;
}

}  // namespace

void PointTotals::Add(const PointCloud& cloud) {
  has_intensity |= !cloud.intensity.empty();
  if (!cloud.pose) {
    AccumulatePoints(cloud.points, [](const Vec3& point) { return point; }, *this);
    return;
  }
  const Rotation rotate(cloud.pose->orientation);
  AccumulatePoints(
      cloud.points,
      [&](const Vec3& point) { return rotate(point + cloud.origin) + cloud.pose->position; },
      *this);
}

}  // namespace anyview
