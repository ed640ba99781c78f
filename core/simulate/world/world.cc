#include "core/simulate/world/world.h"

#include <tuple>

#include "core/base/errors.h"
#include "core/simulate/world/layouts.h"
#include "core/simulate/world/lots.h"

namespace anyview::world {
namespace {

Platform SamplePlatform(const WorldOptions& options, Layout layout, Sampler& random) {
  using enum Platform;
  if (options.platform) return *options.platform;
  if (const std::optional<double> height = options.sensor_height)
    return *height < 1.5 ? kRobot : *height < 2.6 ? kVehicle : kPole;
  if (layout == Layout::kHall || layout == Layout::kPlaza)
    return random.SampleWeighted<Platform>({{kVehicle, 1}, {kRobot, 6}, {kPole, 3}});
  return random.SampleWeighted<Platform>({{kVehicle, 72}, {kRobot, 10}, {kPole, 18}});
}

// Returns the platform's body, with the sensor at (0, 0, height).
Body GenerateMount(Platform platform, double height, Sampler& random) {
  Body mount;
  if (platform == Platform::kPole) {
    mount.AddPost(-random(0.25, 0.6), 0, random(0.04, 0.11), {0, height + random(-0.3, 1)});
  } else if (platform == Platform::kRobot) {
    const double side = random(0.2, 0.4);
    const double deck = height * random(0.3, 0.7);
    mount.AddBlock({{-random(0.3, 0.7), random(0.15, 0.5)}, {-side, side}, {0.05, deck}});
    if (random.SampleBernoulli(0.4))  // An antenna or a mast.
      mount.AddPost(-0.3, random(-0.2, 0.2), 0.015, {deck, height + 0.3});
  } else {
    const double roof = height - std::min(0.5 * height, random(0.25, 0.5));
    const double side = random(0.8, 0.95);
    mount.AddBlock({{-random(1.6, 2.4), random(1.9, 2.6)}, {-side, side}, {0.2, 0.62 * roof}},
                   kMetal, kRoundedBox);
    mount.AddBlock({{-random(0.8, 1.5), random(0.3, 0.8)}, {-0.62, 0.62}, {0.5 * roof, roof}},
                   kMetal, kRoundedBox);
  }
  return mount;
}

SensorRig SampleRig(const WorldOptions& options, Layout layout, Sampler& random) {
  SensorRig rig{.lidar = options.lidar ? *options.lidar : SampleLidar(random()),
                .platform = SamplePlatform(options, layout, random)};
  const bool is_pole = rig.platform == Platform::kPole;
  rig.height = options.sensor_height.value_or(is_pole ? random.SampleLogUniform(2.3, 8)
                                              : rig.platform == Platform::kRobot ? random(0.4, 1.4)
                                              : random.SampleBernoulli(0.8)      ? random(1.65, 2.0)
                                                                            : random(2.0, 2.6));
  const bool is_panoramic = rig.lidar.horizontal_fov == 360;
  // An elevated sensor is aimed at the ground 12 to 35 m away, unless its beams reach it anyway.
  const bool is_aimed = is_pole && (!is_panoramic || random.SampleBernoulli(0.6));
  const double tilt = is_aimed ? std::atan(rig.height / random(12, 35))
                               : Radians(random.SampleNormal(is_pole ? 1.5 : 0.8));
  const double roll = options.sensor_tilt ? 0 : Radians(random.SampleNormal(0.7));
  const double yaw = is_panoramic && !is_pole ? kPi / 2 * random.SampleInteger(0, 3) : 0;
  rig.orientation = MakeQuaternionFromRollPitchYaw(
      roll, options.sensor_tilt ? Radians(*options.sensor_tilt) : tilt, yaw);
  rig.mount = GenerateMount(rig.platform, rig.height, random);
  return rig;
}

}  // namespace

void InitializeScene(const WorldOptions& options, Layout layout, uint64_t seed, Sampler& random,
                     Scene& scene) {
  scene.seed = seed;
  scene.rig = SampleRig(options, layout, random);
  scene.road_reflectance = random.SampleLogUniform(0.05, 0.25);
  scene.rain =
      options.rain.value_or(layout == Layout::kHall ? 0 : random.SampleOrZero(0.12, 0.1, 1));
  scene.mesh_kinds = options.mesh_kinds;
}

absl::Status Validate(const WorldOptions& options) {
  for (const auto& [name, value, min, max] :
       {std::tuple<const char*, double, double, double>{"sensor_height",
                                                        options.sensor_height.value_or(1), 0.2, 20},
        {"sensor_tilt", options.sensor_tilt.value_or(0), -90, 90},
        {"rain", options.rain.value_or(0), 0, 1},
        {"mesh_instance_count", options.mesh_instance_count, 0, 1000},
        {"duration", options.duration, 0, kMaxDuration}}) {
    if (!(value >= min && value <= max))
      return InvalidArgumentError("{} must be in [{}, {}], got {}", name, min, max, value);
  }
  for (size_t i = 0; i < options.mesh_kinds.size(); ++i) {
    if (options.mesh_kinds[i].label.empty() || options.mesh_kinds[i].mesh == nullptr)
      return InvalidArgumentError("mesh_kinds[{}] must have a label and a mesh", i);
  }
  return options.lidar ? Validate(*options.lidar) : absl::OkStatus();
}

std::shared_ptr<const Scene> GenerateScene(const WorldOptions& options, uint64_t seed) {
  using enum Layout;
  Sampler random(seed);
  const Layout layout = options.layout.value_or(random.SampleWeighted<Layout>(
      {{kStreet, 38}, {kCrossing, 27}, {kCarPark, 9}, {kPlaza, 9}, {kYard, 7}, {kHall, 10}}));
  auto scene = std::make_shared<Scene>();
  InitializeScene(options, layout, seed, random, *scene);
  SceneBuilder builder(options, random, *scene);
  if (layout == kStreet || layout == kCrossing) {
    BuildStreet(builder, /*has_crossing=*/layout == kCrossing);
  } else if (layout == kHall) {
    BuildHall(builder);
  } else {
    BuildOpenSite(builder, layout);
  }
  AddBystanders(builder, random.SampleIndex(7));
  return scene;
}

SimulatedSweep SimulateSweep(const WorldOptions& options, uint64_t seed) {
  return RenderSweep(*GenerateScene(options, seed), 0);
}

KindInfo GetKindInfo(const WorldOptions& options, size_t kind) {
  if (kind < kKindCount) return GetKinds()[kind];
  const std::string& label = options.mesh_kinds[kind - kKindCount].label;
  return {label, label};
}

LabeledSweep MakeLabeledSweep(const WorldOptions& options, const SimulatedSweep& sweep) {
  constexpr double kMaxLabelRange = 80;
  const Rotation sensor_rotation(sweep.pose.orientation);
  const Vec3 left = sensor_rotation({0, 1, 0});
  const double yaw = std::atan2(-left.x, left.y);
  const Pose level_pose{sweep.pose.position, MakeQuaternionFromRollPitchYaw(0, 0, yaw)};
  const Rotation level_rotation(level_pose.orientation);
  LabeledSweep labeled{
      .info = {.timestamp = sweep.timestamp, .pose = level_pose, .is_labeled = true},
      .cloud = sweep.cloud};
  for (Vec3& point : labeled.cloud.points)
    point = level_rotation.ApplyInverse(sensor_rotation(point));
  RoundToFloats(labeled.cloud);
  for (size_t i = 0; i < sweep.instances.size(); ++i) {
    const std::string_view label = GetKindInfo(options, sweep.instances[i].kind).road_class;
    const auto& [center, size, heading] = sweep.instances[i].box;
    const Vec3 offset = level_rotation.ApplyInverse(center - level_pose.position);
    if (label.empty() || Length(offset) > kMaxLabelRange) continue;
    labeled.info.boxes.push_back({.label = std::string(label),
                                  .box = {offset, size, std::remainder(heading - yaw, kPi)},
                                  .track = std::to_string(sweep.instances[i].id),
                                  .point_count = sweep.instances[i].point_count});
  }
  return labeled;
}

}  // namespace anyview::world
