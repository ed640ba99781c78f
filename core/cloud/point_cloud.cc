#include "core/cloud/point_cloud.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/cloud/lattice.h"

namespace anyview {
namespace {

PointCloud CopyFrame(const PointCloud& cloud) {
  return {.origin = cloud.origin, .pose = cloud.pose, .single_precision = cloud.single_precision};
}

}  // namespace

absl::Status Validate(const PointCloud& cloud) {
  if (!cloud.intensity.empty() && cloud.intensity.size() != cloud.size()) {
    return MakeError(reason::kBadLayout, "there are {} points but {} intensities", cloud.size(),
                     cloud.intensity.size());
  }
  if (!IsFinite(cloud.origin))
    return MakeError(reason::kBadPose, "origin ({}, {}, {}) is not finite", cloud.origin.x,
                     cloud.origin.y, cloud.origin.z);
  return cloud.pose ? Validate(*cloud.pose) : absl::OkStatus();
}

PointCloud TransformToWorld(const PointCloud& cloud) {
  PointCloud world;
  world.points.reserve(cloud.size());
  ForEachReturn(cloud, [&](size_t i, const Vec3& p) {
    world.points.push_back(p);
    if (!cloud.intensity.empty()) world.intensity.push_back(cloud.intensity[i]);
  });
  if (cloud.pose) SetSensorPosition(world, cloud.pose->position);
  return world;
}

PointCloud SliceRows(const PointCloud& cloud, size_t first, size_t count) {
  first = std::min(first, cloud.size());
  count = std::min(count, cloud.size() - first);
  PointCloud subset = CopyFrame(cloud);
  const auto copy = [&](const auto& from, auto& to) {
    const auto range = std::span(from).subspan(first, count);
    to.assign(range.begin(), range.end());
  };
  copy(cloud.points, subset.points);
  if (!cloud.intensity.empty()) copy(cloud.intensity, subset.intensity);
  return subset;
}

PointCloud SelectRows(const PointCloud& cloud, std::span<const size_t> rows) {
  PointCloud subset = CopyFrame(cloud);
  subset.points.reserve(rows.size());
  for (const size_t row : rows) {
    subset.points.push_back(cloud.points[row]);
    if (!cloud.intensity.empty()) subset.intensity.push_back(cloud.intensity[row]);
  }
  return subset;
}

void RoundToFloats(PointCloud& cloud) {
  for (Vec3& p : cloud.points) {
    // Volatile, because GCC 12's vectorizer drops a conversion to float and back.
    for (double* value : {&p.x, &p.y, &p.z}) {
      const volatile auto rounded = static_cast<float>(*value);
      *value = rounded;
    }
  }
  cloud.single_precision = true;
}

size_t CountLowPrecisionPoints(const PointCloud& cloud, double lattice_step) {
  if (!cloud.single_precision) return 0;
  // Above this magnitude, the float32 spacing can exceed lattice_step / 2.
  const double limit = lattice_step * 0x1p22;
  const Lattice lattice(lattice_step);
  return std::ranges::count_if(cloud.points, [&](const Vec3& p) {
    return std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}) > limit && lattice.Quantize(p);
  });
}

Bounds ComputeBounds(std::span<const Vec3> points) {
  Bounds bounds;
  for (const Vec3& p : points) {
    if (IsFinite(p)) bounds.Include(p);
  }
  return bounds;
}

double ComputeFloatSpacing(const PointCloud& cloud) {
  double min_magnitude = kInfinity;
  for (const Vec3& p : cloud.points) {
    if (!IsReturn(p)) continue;
    if (!cloud.single_precision) return 0;
    min_magnitude =
        std::min(min_magnitude, std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}));
  }
  return min_magnitude * 0x1p-23;
}

absl::Status CheckFloatSpacing(double spacing, double radius) {
  if (spacing < radius / 32) return absl::OkStatus();
  return MakeError(reason::kLowPrecision,
                   "the float32 spacing of {:.3g} at these coordinates exceeds 1/32 of the shape "
                   "radius {:.3g}: use float64, or subtract an origin before rounding to float32",
                   spacing, radius);
}

}  // namespace anyview
