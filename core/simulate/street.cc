#include "core/simulate/street.h"

#include <algorithm>

#include "core/simulate/sample_shapes.h"

namespace anyview {

SceneMesh PlaceSampleShape(std::string_view label, const Vec3& position, double heading,
                           Random& random) {
  const SampleShape& shape = *std::ranges::find(GetSampleShapes(), label, &SampleShape::label);
  SceneMesh scene_mesh{shape.label, shape.make_mesh(random)};
  const Rotation rotation(MakeQuaternionFromRollPitchYaw(0, 0, Radians(heading)));
  for (Vec3& p : scene_mesh.mesh.vertices) p = rotation(p) + position;
  return scene_mesh;
}

SceneMesh MakeBlock(const Bounds& bounds) {
  const auto& [low, high] = bounds;
  SceneMesh block;
  AddPrism(block.mesh,
           {low, {high.x, low.y, low.z}, {high.x, high.y, low.z}, {low.x, high.y, low.z}},
           {0, 0, high.z - low.z});
  return block;
}

std::vector<SceneMesh> MakeSampleStreet(Random& random) {
  constexpr double kCurbHeight = 0.12;
  return {MakeBlock({{-60, -7, -1}, {60, 7, 0}}),
          MakeBlock({{-60, 7, -1}, {60, 13, kCurbHeight}}),
          MakeBlock({{-60, -13, -1}, {60, -7, kCurbHeight}}),
          MakeBlock({{-25, 13, 0}, {20, 14, 5}}),
          MakeBlock({{-18, -14, 0}, {28, -13, 4}}),
          PlaceSampleShape("car", {10, 4.5, 0}, 0, random),
          PlaceSampleShape("van", {13, -5, 0}, 180, random),
          PlaceSampleShape("truck", {-16, -5, 0}, 180, random),
          PlaceSampleShape("bus", {-15, 5.4, 0}, 0, random),
          PlaceSampleShape("person", {3, 10, kCurbHeight}, 20, random),
          PlaceSampleShape("cyclist", {-2, -10, kCurbHeight}, 175, random)};
}

PointCloud SimulateSweep(std::span<const SceneMesh> scene, const SpinningLidar& lidar,
                         const Pose& pose, Random& random) {
  Mesh merged;
  for (const SceneMesh& scene_mesh : scene) {
    const auto first = static_cast<uint32_t>(merged.vertices.size());
    merged.vertices.insert(merged.vertices.end(), scene_mesh.mesh.vertices.begin(),
                           scene_mesh.mesh.vertices.end());
    for (const auto& [a, b, c] : scene_mesh.mesh.triangles)
      merged.triangles.push_back({first + a, first + b, first + c});
  }
  PointCloud sweep{.points = CastSweepRays(merged, lidar, pose)};
  const Rotation rotation(pose.orientation);
  for (Vec3& p : sweep.points) {
    p = rotation.ApplyInverse(p - pose.position);
    p = p * (1 + random.SampleNormal(lidar.range_noise) / Length(p));
  }
  RoundToFloats(sweep);
  return sweep;
}

}  // namespace anyview
