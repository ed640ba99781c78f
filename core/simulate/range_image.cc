#include "core/simulate/range_image.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace anyview {
namespace {

// Vertices are (range, column, row), with pixel centers at integer coordinates.
void RasterizeTriangle(const Vec3& a, const Vec3& b, const Vec3& c, RangeImage& image) {
  // Coordinates exceed -1, so truncating value + 1 rounds down.
  const auto floor = [](double value) { return static_cast<int64_t>(value + 1) - 1; };
  const int64_t first_row = floor(std::min({a.z, b.z, c.z})) + 1;
  const int64_t last_row = floor(std::max({a.z, b.z, c.z}));
  const int64_t first_column = floor(std::min({a.y, b.y, c.y})) + 1;
  const int64_t last_column = floor(std::max({a.y, b.y, c.y}));
  if (first_row > last_row || first_column > last_column) return;
  const Vec3 u = b - a;
  const Vec3 v = c - a;
  const double area = u.y * v.z - u.z * v.y;
  if (area == 0) return;
  const double inverse_area = 1 / area;
  constexpr double kEdgeTolerance = -1e-9;  // Prevents gaps between adjacent triangles.
  for (int64_t row = first_row; row <= last_row; ++row) {
    float* ranges = &image.ranges[row * image.width];
    const double z = static_cast<double>(row) - a.z;
    for (int64_t column = first_column; column <= last_column; ++column) {
      const double y = static_cast<double>(column) - a.y;
      const double s = (y * v.z - z * v.y) * inverse_area;
      const double t = (z * u.y - y * u.z) * inverse_area;
      if (std::min({s, t, 1 - s - t}) < kEdgeTolerance) continue;
      ranges[column] = std::min(ranges[column], static_cast<float>(a.x + s * u.x + t * v.x));
    }
  }
}

}  // namespace

RangeImage RenderRangeImage(const Mesh& mesh, const Pose& pose, double pixel, size_t alignment) {
  const Rotation rotation(pose.orientation);
  std::vector<Vec3> vertices(mesh.vertices.size());
  std::ranges::transform(mesh.vertices, vertices.begin(), [&](const Vec3& vertex) {
    return rotation.ApplyInverse(vertex - pose.position);
  });
  const Bounds bounds = ComputeBounds(vertices);
  if (bounds.empty()) return {};
  const double block_size = pixel * static_cast<double>(alignment);
  RangeImage image{.pixel = pixel,
                   .right = std::floor(bounds.min.y / block_size) * block_size,
                   .bottom = std::floor(bounds.min.z / block_size) * block_size};
  image.width = (static_cast<size_t>((bounds.max.y - image.right) / block_size) + 1) * alignment;
  image.height = (static_cast<size_t>((bounds.max.z - image.bottom) / block_size) + 1) * alignment;
  image.ranges.assign(image.width * image.height, RangeImage::kNoHit);
  const double pixels_per_metre = 1 / pixel;
  for (Vec3& p : vertices) {
    p = {p.x, (p.y - image.right) * pixels_per_metre - 0.5,
         (p.z - image.bottom) * pixels_per_metre - 0.5};
  }
  for (const auto& [a, b, c] : mesh.triangles)
    RasterizeTriangle(vertices[a], vertices[b], vertices[c], image);
  return image;
}

}  // namespace anyview
