#include "core/cloud/mesh.h"

#include <algorithm>
#include <numeric>

namespace anyview {
namespace {

// Ear clipping takes up to cubic time. Larger polygons are convex in practice, and are triangulated
// as a fan.
constexpr size_t kMaxEarClippingVertices = 256;

// Moves ears from `ring` to `triangles` until 3 vertices remain or no ear exists.
void ClipEars(std::span<const Vec3> vertices, std::vector<uint32_t>& ring,
              std::vector<Triangle>& triangles) {
  Vec3 normal;
  const Vec3 first = vertices[ring[0]];
  for (size_t i = 2; i < ring.size(); ++i) {
    normal = normal + Cross(vertices[ring[i - 1]] - first, vertices[ring[i]] - first);
  }
  const auto signed_area = [&](uint32_t a, uint32_t b, uint32_t c) {
    return Dot(normal, Cross(vertices[b] - vertices[a], vertices[c] - vertices[a]));
  };
  for (size_t i = 0, failures = 0; ring.size() > 3 && failures < ring.size(); i %= ring.size()) {
    const uint32_t a = ring[(i + ring.size() - 1) % ring.size()];
    const uint32_t b = ring[i];
    const uint32_t c = ring[(i + 1) % ring.size()];
    const auto is_inside = [&](uint32_t p) {
      return p != a && p != b && p != c && signed_area(a, b, p) >= 0 && signed_area(b, c, p) >= 0 &&
             signed_area(c, a, p) >= 0;
    };
    if (signed_area(a, b, c) > 0 && std::ranges::none_of(ring, is_inside)) {
      triangles.push_back({a, b, c});
      ring.erase(ring.begin() + static_cast<std::ptrdiff_t>(i));
      failures = 0;
    } else {
      ++i;
      ++failures;
    }
  }
}

}  // namespace

void Triangulate(std::span<const Vec3> vertices, std::span<const uint32_t> corners,
                 std::vector<Triangle>& triangles) {
  std::vector<uint32_t> ring;
  if (corners.size() > 3 && corners.size() <= kMaxEarClippingVertices) {
    ring.assign(corners.begin(), corners.end());
    ClipEars(vertices, ring, triangles);
    corners = ring;
  }
  for (size_t i = 2; i < corners.size(); ++i) {
    triangles.push_back({corners[0], corners[i - 1], corners[i]});
  }
}

void AddPrism(Mesh& mesh, const std::vector<Vec3>& base, const Vec3& extrusion) {
  const auto first = static_cast<uint32_t>(mesh.vertices.size());
  const auto count = static_cast<uint32_t>(base.size());
  std::vector<uint32_t> cap(count);
  for (const Vec3& offset : {Vec3{}, extrusion}) {
    std::iota(cap.begin(), cap.end(), static_cast<uint32_t>(mesh.vertices.size()));
    for (const Vec3& corner : base) mesh.vertices.push_back(corner + offset);
    Triangulate(mesh.vertices, cap, mesh.triangles);
  }
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t a = first + i;
    const uint32_t b = first + (i + 1) % count;
    mesh.triangles.push_back({a, b, b + count});
    mesh.triangles.push_back({a, b + count, a + count});
  }
}

}  // namespace anyview
