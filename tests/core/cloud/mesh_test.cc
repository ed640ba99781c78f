#include "core/cloud/mesh.h"

#include <gtest/gtest.h>

namespace anyview {
namespace {

// An L of area 5 and perimeter 12. A fan from its first vertex would cover area outside it.
std::vector<Vec3> MakeConcavePolygon() {
  return {{3, 0, 0}, {3, 1, 0}, {1, 1, 0}, {1, 3, 0}, {0, 3, 0}, {0, 0, 0}};
}

double ComputeSurfaceArea(const Mesh& mesh) {
  double area = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vec3& apex = mesh.vertices[a];
    area += Length(Cross(mesh.vertices[b] - apex, mesh.vertices[c] - apex)) / 2;
  }
  return area;
}

TEST(MeshTest, TriangulatesConcavePolygonInEitherWinding) {
  for (const std::vector<uint32_t>& corners :
       {std::vector<uint32_t>{0, 1, 2, 3, 4, 5}, std::vector<uint32_t>{0, 5, 4, 3, 2, 1}}) {
    Mesh mesh{MakeConcavePolygon()};
    Triangulate(mesh.vertices, corners, mesh.triangles);
    EXPECT_EQ(mesh.triangles.size(), 4);
    EXPECT_DOUBLE_EQ(ComputeSurfaceArea(mesh), 5);
  }
}

TEST(MeshTest, PrismHasTwoCapsAndAllSides) {
  Mesh mesh;
  AddPrism(mesh, MakeConcavePolygon(), {0, 0, 2});
  EXPECT_DOUBLE_EQ(ComputeSurfaceArea(mesh), 2 * 5 + 12 * 2);
}

}  // namespace
}  // namespace anyview
