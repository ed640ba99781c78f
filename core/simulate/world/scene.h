#pragma once

#include <optional>
#include <vector>

#include "core/simulate/world/catalog.h"
#include "core/simulate/world/ground.h"
#include "core/simulate/world/world.h"

namespace anyview::world {

// A position on the ground at time 0, and a constant speed in the direction of `yaw`.
struct Placement {
  double x = 0;
  double y = 0;
  double yaw = 0;
  double speed = 0;

  Vec3 GetVelocity() const { return {speed * std::cos(yaw), speed * std::sin(yaw), 0}; }
  // The z coordinate is 0.
  Vec3 GetPosition(double time) const { return Vec3{x, y, 0} + GetVelocity() * time; }
};

struct SceneObject {
  size_t kind = 0;
  Placement placement;
  Body body;
  // The arguments that generated `body`; they regenerate a walking person's posture.
  BodySpec spec;
  uint64_t seed = 0;

  bool is_builtin() const { return kind < kKindCount; }
};

struct SensorRig {
  Lidar lidar;
  Platform platform = Platform::kVehicle;
  Placement placement;
  double height = 0;
  Quaternion orientation;  // Relative to the platform.
  Body mount;              // The sensor is at (0, 0, height) in its coordinates.
};

struct Scene {
  uint64_t seed = 0;
  SensorRig rig;
  Ground ground;
  double road_reflectance = 0.1;
  double rain = 0;
  std::vector<SceneObject> objects;
  std::vector<MeshKind> mesh_kinds;  // Owns the meshes that `objects` refer to.
};

}  // namespace anyview::world
