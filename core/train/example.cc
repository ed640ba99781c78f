#include "core/train/example.h"

#include <cmath>

#include "core/base/sort.h"
#include "core/base/status_macros.h"
#include "core/methods/common/whole_shape_config.h"
#include "core/simulate/scan.h"
#include "core/simulate/surface.h"

namespace anyview {

absl::StatusOr<PointCloud> ConvertToPointCloud(Shape shape, bool sample_surface) {
  if (!shape.is_mesh()) return std::move(shape.cloud);
  if (sample_surface) return SampleSurface(shape, kSurfaceSampleCount);
  ASSIGN_OR_RETURN(const Mesh mesh, BuildSurfaceMesh(shape));
  Random random(0);
  return ScanMesh(mesh, 120, {}, random);
}

Vec3 MeasureDimensions(std::span<const Vec3> points, double trim_fraction) {
  // About 2,000 points suffice to estimate the quantiles.
  const size_t stride = trim_fraction > 0 ? points.size() / 2048 + 1 : 1;
  std::vector<double> projections;
  const auto measure_extent = [&](const Vec3& axis) {
    projections.clear();
    for (size_t i = 0; i < points.size(); i += stride) projections.push_back(Dot(points[i], axis));
    Sort(projections);
    const size_t trimmed_count = GetQuantileIndex(trim_fraction, projections.size());
    return projections[projections.size() - 1 - trimmed_count] - projections[trimmed_count];
  };
  // The footprint is the minimum-area rectangle over six headings.
  Vec3 best{kInfinity, kInfinity, measure_extent({0, 0, 1})};
  for (int degrees = 0; degrees < 90; degrees += 15) {
    const double cosine = std::cos(Radians(degrees));
    const double sine = std::sin(Radians(degrees));
    const double a = measure_extent({cosine, sine, 0});
    const double b = measure_extent({-sine, cosine, 0});
    if (a * b < best.x * best.y) best = {std::max(a, b), std::min(a, b), best.z};
  }
  return best;
}

}  // namespace anyview
