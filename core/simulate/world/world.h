#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/detect/labeled_sweep.h"
#include "core/simulate/world/kinds.h"
#include "core/simulate/world/lidar.h"
#include "core/simulate/world/mesh_bvh.h"

// Labelled lidar sweeps of procedural scenes: see docs/simulated-scenes.md. Every function is
// thread-safe, and its result depends only on its arguments. The world's frame has z up, and the
// sensor starts near its origin.
namespace anyview::world {

enum class Layout : uint8_t { kStreet, kCrossing, kCarPark, kPlaza, kYard, kHall };
inline constexpr auto kLayoutNames =
    std::to_array<std::string_view>({"street", "crossing", "car-park", "plaza", "yard", "hall"});
enum class Platform : uint8_t { kVehicle, kRobot, kPole };

// A user's object. Its kind index is kKindCount plus its index in WorldOptions::mesh_kinds.
struct MeshKind {
  std::string label;
  std::shared_ptr<const MeshBvh> mesh;
};

// An unset field is drawn at random for each scene.
struct WorldOptions {
  std::optional<Layout> layout;
  std::optional<Lidar> lidar;
  std::optional<Platform> platform;
  std::optional<double> sensor_height;  // Above the ground, in metres: 0.2 to 20.
  std::optional<double> sensor_tilt;    // Downward, in degrees: -90 to 90.
  std::optional<double> rain;           // From 0 (dry) to 1 (heavy).

  std::vector<Kind> excluded_kinds;
  std::vector<MeshKind> mesh_kinds;
  // Scenes have up to this many mesh instances, with kinds drawn uniformly from `mesh_kinds`. If
  // `duration` is positive, most of them move.
  size_t mesh_instance_count = 12;

  // The time span, in seconds, in which moving instances do not collide: 0 to kMaxDuration.
  double duration = 0;
};

inline constexpr double kMaxDuration = 60;

absl::Status Validate(const WorldOptions& options);

struct Instance {
  size_t kind = 0;  // An index into GetKinds(), or that of a MeshKind.
  // In the world's frame. It is tight around the whole object, and extends down to the ground.
  Box box;
  Vec3 velocity;           // In the world's frame, in m/s.
  size_t point_count = 0;  // 0 if the instance is occluded or out of range.
  size_t id = 0;           // The same in all sweeps of a scene.
};

// Values of SimulatedSweep::point_instances that are not indices.
inline constexpr int32_t kGroundPoint = -1;
inline constexpr int32_t kNoisePoint = -2;  // Rain, spray, and mixed returns far from any surface.
inline constexpr int32_t kMountPoint = -3;  // The vehicle, robot or pole that carries the sensor.

struct SimulatedSweep {
  // Returns only, in the sensor's frame, which may be tilted. cloud.pose is not set.
  PointCloud cloud;
  Pose pose;  // Sensor to world.
  double timestamp = 0;
  // Every instance of the scene.
  std::vector<Instance> instances;
  std::vector<int32_t> point_instances;  // For each point.
};

struct Scene;

// `options` must be valid.
std::shared_ptr<const Scene> GenerateScene(const WorldOptions& options, uint64_t seed);

// `timestamp` is in seconds, from 0 to the scene's duration. A sweep is instantaneous.
SimulatedSweep RenderSweep(const Scene& scene, double timestamp);

// The first sweep of the scene for `seed`. `options` must be valid.
SimulatedSweep SimulateSweep(const WorldOptions& options, uint64_t seed);

// The name and class of Instance::kind. For a MeshKind, both are its label, and refer to `options`.
KindInfo GetKindInfo(const WorldOptions& options, size_t kind);

// Converts to a level frame at the sensor, with the sensor's yaw; info.pose is that frame's. The
// points keep their order. Lists the instances that have a class and are within 80 m.
LabeledSweep MakeLabeledSweep(const WorldOptions& options, const SimulatedSweep& sweep);

}  // namespace anyview::world
