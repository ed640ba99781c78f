#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/cloud/mesh.h"

namespace anyview::world {

// A bounding volume hierarchy over a mesh that is scaled to fill the cube [-1, 1]^3. Immutable.
class MeshBvh {
 public:
  // `mesh` is in metres with z up. Returns an error if it has no triangles, an index out of range
  // or a non-finite vertex, or if its longest side is not between 0.05 and 30 m.
  static absl::StatusOr<std::shared_ptr<const MeshBvh>> Create(const Mesh& mesh);

  // The extent of the original mesh, at least 2 mm on each axis.
  const Vec3& size() const { return size_; }

  // Returns the least t in (0, max_t) at which origin + t * direction is on a triangle, or max_t.
  double Intersect(const Vec3& origin, const Vec3& direction, double max_t) const;

 private:
  using Corners = std::array<Vec3, 3>;

  // In depth-first order. An inner node has no triangles, and its first child follows it.
  struct Node {
    Bounds bounds;
    uint32_t first_triangle = 0;
    uint32_t triangle_count = 0;
    uint32_t subtree_end = 0;
  };

  void BuildSubtree(uint32_t first, uint32_t count);

  Vec3 size_;
  std::vector<Corners> triangles_;
  std::vector<Node> nodes_;
};

}  // namespace anyview::world
