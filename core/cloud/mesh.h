#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/cloud/point_cloud.h"

namespace anyview {

// Indices into a list of vertices.
using Triangle = std::array<uint32_t, 3>;

struct Mesh {
  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;
};

// A point cloud, or a mesh whose vertices are the cloud's points.
struct Shape {
  PointCloud cloud;
  std::vector<Triangle> triangles;

  bool is_mesh() const { return !triangles.empty(); }
};

// Appends the triangles of a planar polygon, which may be concave. `corners` index `vertices`.
void Triangulate(std::span<const Vec3> vertices, std::span<const uint32_t> corners,
                 std::vector<Triangle>& triangles);

// Appends the extrusion of the polygon `base` along `extrusion`.
void AddPrism(Mesh& mesh, const std::vector<Vec3>& base, const Vec3& extrusion);

}  // namespace anyview
