#include "core/methods/common/pose_normalization.h"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "core/base/sort.h"

namespace anyview {
namespace {

// A point is an outlier beyond this many median distances from the median.
constexpr double kShapeOutlierRadii = 10;
constexpr size_t kMedianSampleCount = 256;

}  // namespace

UnitShape NormalizeShape(std::span<const Vec3> points) {
  const auto compute_median = [&](auto projection) {
    std::vector<double> values(std::min(points.size(), kMedianSampleCount));
    std::ranges::transform(points.first(values.size()), values.begin(), projection);
    return ComputeQuantile(std::move(values), 0.5);
  };
  const Vec3 median{compute_median(&Vec3::x), compute_median(&Vec3::y), compute_median(&Vec3::z)};
  const double max_distance =
      kShapeOutlierRadii * compute_median([&](const Vec3& p) { return Length(p - median); });

  UnitShape shape;
  shape.points.reserve(points.size());
  Vec3 sum;
  double squares = 0;
  for (const Vec3& point : points) {
    const Vec3 p = point - median;
    if (Dot(p, p) > max_distance * max_distance) continue;
    shape.points.push_back(p);
    sum = sum + p;
    squares += Dot(p, p);
  }
  const auto count = static_cast<double>(shape.points.size());
  const Vec3 mean = sum * (1 / count);
  const double variance = squares / count - Dot(mean, mean);
  if (!(variance > 1e-200)) return {};
  shape.radius = std::sqrt(variance);
  const double scale = 1 / shape.radius;
  for (Vec3& p : shape.points) p = (p - mean) * scale;
  return shape;
}

Frame ComputePrincipalFrame(std::span<const Vec3> points) {
  Vec3 squares;
  Vec3 products;
  for (const Vec3& p : points) {
    squares = squares + Vec3{p.x * p.x, p.y * p.y, p.z * p.z};
    products = products + Vec3{p.x * p.y, p.x * p.z, p.y * p.z};
  }
  const Eigen::Matrix3d scatter{{squares.x, products.x, products.y},
                                {products.x, squares.y, products.z},
                                {products.y, products.z, squares.z}};
  const Eigen::Matrix3d axes =
      Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(scatter).eigenvectors();

  Frame frame;
  for (int i = 0; i < 3; ++i) {
    frame[i] = {axes(0, i), axes(1, i), axes(2, i)};
    // The sum of squares on the positive side minus that on the negative side.
    double asymmetry = 0;
    for (const Vec3& p : points) asymmetry += Dot(p, frame[i]) * std::abs(Dot(p, frame[i]));
    if (asymmetry < 0) frame[i] = frame[i] * -1;
  }
  return frame;
}

}  // namespace anyview
