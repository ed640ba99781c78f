#pragma once

#include <initializer_list>
#include <vector>

#include "core/simulate/sensor_spec.h"

namespace anyview {

// Returns one 2 x 1 m rectangle, normal to x, at each of `xs`.
inline Mesh MakeWalls(std::initializer_list<double> xs) {
  Mesh mesh;
  for (const double x : xs) {
    const auto first = static_cast<uint32_t>(mesh.vertices.size());
    mesh.vertices.insert(mesh.vertices.end(), {{x, -1, 0}, {x, 1, 0}, {x, 1, 1}, {x, -1, 1}});
    Triangulate(mesh.vertices, std::vector{first, first + 1, first + 2, first + 3}, mesh.triangles);
  }
  return mesh;
}

inline PointCloud ScanWithSeed(const Mesh& mesh, double azimuth, const SensorSpec& sensor,
                               uint64_t seed = 1) {
  Random random(seed);
  return ScanMesh(mesh, azimuth, sensor.ResolveWithDefaults(), random);
}

}  // namespace anyview
