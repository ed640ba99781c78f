#include "core/simulate/sample_shapes.h"

#include <array>
#include <cmath>
#include <vector>

namespace anyview {
namespace {

void AddCylinder(Mesh& mesh, const Vec3& start, const Vec3& end, double radius) {
  const Vec3 axis = end - start;
  const Vec3 perpendicular = Cross(axis, {0.6, 0.8, 0.1});
  const Vec3 u = perpendicular * (radius / Length(perpendicular));
  const Vec3 v = Cross(axis, u) * (1 / Length(axis));
  std::vector<Vec3> base;
  for (int degrees = 0; degrees < 360; degrees += 30) {
    base.push_back(start + u * std::cos(Radians(degrees)) + v * std::sin(Radians(degrees)));
  }
  AddPrism(mesh, base, axis);
}

Mesh ScaleRandomly(Mesh mesh, Random& random) {
  const Vec3 scale{random.SampleUniform(0.92, 1.08), random.SampleUniform(0.95, 1.05),
                   random.SampleUniform(0.94, 1.06)};
  for (Vec3& p : mesh.vertices) p = {p.x * scale.x, p.y * scale.y, p.z * scale.z};
  return mesh;
}

// `profile` is the body's side outline as (x, z) pairs.
Mesh MakeSampleVehicle(const std::vector<std::array<double, 2>>& profile, double width,
                       double wheel_radius, double wheelbase, Random& random) {
  Mesh mesh;
  std::vector<Vec3> outline;
  outline.reserve(profile.size());
  for (const auto& [x, z] : profile) outline.push_back({x, -width / 2, z});
  AddPrism(mesh, outline, {0, width, 0});
  for (const double x : {-wheelbase / 2, wheelbase / 2}) {
    for (const double y : {-width / 2 - 0.02, width / 2 - 0.23}) {
      AddCylinder(mesh, {x, y, wheel_radius}, {x, y + 0.25, wheel_radius}, wheel_radius);
    }
  }
  return ScaleRandomly(mesh, random);
}

Mesh MakeSampleCar(Random& random) {
  const double rear_window_x = random.SampleUniform(-2.1, -1.5);
  return MakeSampleVehicle({{-2.2, 0.25},
                            {2.2, 0.25},
                            {2.15, 0.7},
                            {1.1, 0.92},
                            {0.4, 1.42},
                            {rear_window_x + 0.6, 1.42},
                            {rear_window_x, 0.98},
                            {-2.2, 0.92}},
                           1.78, 0.32, 2.7, random);
}

Mesh MakeSampleVan(Random& random) {
  return MakeSampleVehicle(
      {{-2.6, 0.3}, {2.6, 0.3}, {2.55, 1.0}, {1.9, 1.25}, {1.3, 2.2}, {-2.55, 2.2}}, 1.98, 0.35,
      3.3, random);
}

Mesh MakeSampleTruck(Random& random) {
  return MakeSampleVehicle({{-3.8, 0.9},
                            {1.9, 0.9},
                            {1.9, 0.45},
                            {3.8, 0.45},
                            {3.8, 1.6},
                            {3.5, 2.55},
                            {2.1, 2.55},
                            {2.1, 1.1},
                            {1.8, 1.1},
                            {1.8, 3.5},
                            {-3.8, 3.5}},
                           2.4, 0.48, 5.2, random);
}

Mesh MakeSampleBus(Random& random) {
  return MakeSampleVehicle({{-5.8, 0.35}, {5.8, 0.35}, {5.8, 1.5}, {5.6, 3.05}, {-5.8, 3.05}}, 2.5,
                           0.5, 6.2, random);
}

// `hips`, `shoulders`, `hands` and `feet` lie on the sagittal plane. `stride` is the x distance
// between the feet.
void AddPerson(Mesh& mesh, const Vec3& hips, const Vec3& shoulders, const Vec3& hands,
               const Vec3& feet, double stride) {
  AddCylinder(mesh, shoulders, shoulders + Vec3{0.02, 0, 0.3}, 0.095);
  for (const double side : {1.0, -1.0}) {
    const Vec3 lateral{0, side, 0};
    AddCylinder(mesh, hips + lateral * 0.07, shoulders + lateral * 0.08, 0.12);
    AddCylinder(mesh, shoulders + lateral * 0.22,
                hands + lateral * 0.26 + Vec3{side * stride / 3, 0, 0}, 0.045);
    AddCylinder(mesh, hips + lateral * 0.09, feet + lateral * 0.12 - Vec3{side * stride / 2, 0, 0},
                0.075);
  }
}

Mesh MakeSamplePerson(Random& random) {
  Mesh mesh;
  AddPerson(mesh, {0, 0, 0.9}, {0.02, 0, 1.44}, {0.03, 0, 0.8}, {0, 0, 0.02},
            random.SampleUniform(-0.7, 0.7));
  return ScaleRandomly(mesh, random);
}

Mesh MakeSampleCyclist(Random& random) {
  Mesh mesh;
  AddPerson(mesh, {-0.2, 0, 0.95}, {random.SampleUniform(0, 0.2), 0, 1.42}, {0.45, 0, 1.0},
            {0, 0, 0.3}, 0.3);
  for (const double x : {-0.55, 0.55}) {
    AddCylinder(mesh, {x, -0.02, 0.34}, {x, 0.02, 0.34}, 0.34);
    AddCylinder(mesh, {x, 0, 0.34}, {0.4, 0, 0.98}, 0.025);
  }
  return ScaleRandomly(mesh, random);
}

constexpr std::array kSampleShapes = {
    SampleShape{"bus", MakeSampleBus},         SampleShape{"car", MakeSampleCar},
    SampleShape{"cyclist", MakeSampleCyclist}, SampleShape{"person", MakeSamplePerson},
    SampleShape{"truck", MakeSampleTruck},     SampleShape{"van", MakeSampleVan}};

}  // namespace

std::span<const SampleShape> GetSampleShapes() { return kSampleShapes; }

}  // namespace anyview
