#include "core/simulate/world/mesh_bvh.h"

#include "core/base/errors.h"

namespace anyview::world {
namespace {

constexpr std::array kVec3Axes = {&Vec3::x, &Vec3::y, &Vec3::z};

bool IntersectsBounds(const Bounds& bounds, const Vec3& origin, const Vec3& inverse_direction,
                      double max_t) {
  double min_t = 0;
  for (const auto axis : kVec3Axes) {
    const double first = (bounds.min.*axis - origin.*axis) * inverse_direction.*axis;
    const double second = (bounds.max.*axis - origin.*axis) * inverse_direction.*axis;
    min_t = std::max(min_t, std::min(first, second));
    max_t = std::min(max_t, std::max(first, second));
  }
  return min_t <= max_t;
}

// The Möller-Trumbore algorithm. Returns infinity for a miss.
double IntersectTriangle(const std::array<Vec3, 3>& corners, const Vec3& origin,
                         const Vec3& direction) {
  const Vec3 first_edge = corners[1] - corners[0];
  const Vec3 second_edge = corners[2] - corners[0];
  const Vec3 offset = origin - corners[0];
  const Vec3 p = Cross(direction, second_edge);
  const Vec3 q = Cross(offset, first_edge);
  const double inverse_determinant = 1 / Dot(first_edge, p);
  const double u = Dot(offset, p) * inverse_determinant;
  const double v = Dot(direction, q) * inverse_determinant;
  const double t = Dot(second_edge, q) * inverse_determinant;
  return u >= 0 && v >= 0 && u + v <= 1 && t > 0 ? t : kInfinity;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const MeshBvh>> MeshBvh::Create(const Mesh& mesh) {
  if (mesh.triangles.empty()) return InvalidArgumentError("the mesh has no triangles");
  Bounds bounds;
  for (const Triangle& triangle : mesh.triangles) {
    for (const uint32_t index : triangle) {
      if (index >= mesh.vertices.size() || !IsFinite(mesh.vertices[index]))
        return InvalidArgumentError("mesh vertex {} is missing or not finite", index);
      bounds.Include(mesh.vertices[index]);
    }
  }
  const Vec3 size = bounds.size();
  const double longest_side = std::max({size.x, size.y, size.z});
  if (longest_side < 0.05 || longest_side > 30) {
    return MakeError(reason::kWrongScale,
                     "the mesh's longest side must be between 0.05 and 30 m, got {:g} m",
                     longest_side);
  }
  auto bvh = std::make_shared<MeshBvh>();
  for (const auto axis : kVec3Axes) bvh->size_.*axis = std::max(size.*axis, 2e-3);
  const Vec3 center = bounds.min + size * 0.5;
  for (const Triangle& triangle : mesh.triangles) {
    Corners& corners = bvh->triangles_.emplace_back();
    for (size_t i = 0; i < 3; ++i) {
      for (const auto axis : kVec3Axes)
        corners[i].*axis = 2 * (mesh.vertices[triangle[i]] - center).*axis / bvh->size_.*axis;
    }
  }
  bvh->BuildSubtree(0, bvh->triangles_.size());
  return bvh;
}

void MeshBvh::BuildSubtree(uint32_t first, uint32_t count) {
  constexpr uint32_t kMaxLeafSize = 4;
  const std::span<Corners> triangles = std::span(triangles_).subspan(first, count);
  Bounds bounds;
  Bounds centroid_bounds;
  for (const Corners& corners : triangles) {
    for (const Vec3& corner : corners) bounds.Include(corner);
    centroid_bounds.Include(corners[0] + corners[1] + corners[2]);
  }
  const size_t index = nodes_.size();
  nodes_.push_back({bounds, first, count > kMaxLeafSize ? 0 : count});
  if (count > kMaxLeafSize) {  // Median split along the longest axis.
    const auto axis = std::ranges::max(kVec3Axes, {}, [&](auto candidate) {
      return centroid_bounds.size().*candidate * size_.*candidate;
    });
    std::ranges::nth_element(triangles, triangles.begin() + count / 2, {}, [&](const Corners& c) {
      return c[0].*axis + c[1].*axis + c[2].*axis;
    });
    BuildSubtree(first, count / 2);
    BuildSubtree(first + count / 2, count - count / 2);
  }
  nodes_[index].subtree_end = nodes_.size();
}

double MeshBvh::Intersect(const Vec3& origin, const Vec3& direction, double max_t) const {
  const Vec3 inverse_direction{1 / direction.x, 1 / direction.y, 1 / direction.z};
  for (size_t index = 0; index < nodes_.size();) {
    const Node& node = nodes_[index];
    if (!IntersectsBounds(node.bounds, origin, inverse_direction, max_t)) {
      index = node.subtree_end;
      continue;
    }
    for (uint32_t i = 0; i < node.triangle_count; ++i) {
      max_t = std::min(max_t,
                       IntersectTriangle(triangles_[node.first_triangle + i], origin, direction));
    }
    ++index;
  }
  return max_t;
}

}  // namespace anyview::world
