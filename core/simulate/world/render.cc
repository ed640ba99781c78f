#include <bit>

#include "core/simulate/world/ray_caster.h"
#include "core/simulate/world/scene.h"

namespace anyview::world {
namespace {

// Returns the pose of a body at `time`, with its origin on the ground.
Pose ComputeBodyPose(const Ground& ground, const Placement& placement, double time,
                     bool follows_slope) {
  Vec3 position = placement.GetPosition(time);
  position.z = ground.GetHeight(position.x, position.y);
  const auto compute_gradient = [&](double yaw, double run) {
    if (!follows_slope) return 0.0;
    const double x = run * std::cos(yaw);
    const double y = run * std::sin(yaw);
    return (ground.GetBaseHeight(position.x + x, position.y + y) -
            ground.GetBaseHeight(position.x - x, position.y - y)) /
           (2 * run);
  };
  return {position, MakeQuaternionFromRollPitchYaw(
                        std::atan(compute_gradient(placement.yaw + kPi / 2, 1)),
                        -std::atan(compute_gradient(placement.yaw, 2)), placement.yaw)};
}

// Returns the upright box of `body` at `pose`, with the sides parallel to `yaw`.
Box ComputeUprightBox(Body body, const Pose& pose, double yaw) {
  const Rotation yaw_rotation(MakeQuaternionFromRollPitchYaw(0, 0, yaw));
  body.Rotate(
      Rotation(ComposeRotations(MakeQuaternionFromRollPitchYaw(0, 0, -yaw), pose.orientation)));
  Bounds bounds = body.ComputeBounds();
  bounds.min.z = 0;
  Vec3 size = bounds.size();
  const Vec3 center = pose.position + yaw_rotation(bounds.min + size * 0.5);
  if (size.y > size.x) {
    std::swap(size.x, size.y);
    yaw += kPi / 2;
  }
  return {center, size, std::remainder(yaw, kPi)};
}

// Returns the plume of water behind a moving vehicle.
Body MakeSpray(const Body& vehicle, double speed, double rain) {
  const Bounds bounds = vehicle.ComputeBounds();
  Body spray;
  spray.AddBlock(
      {{bounds.min.x - 0.45 * speed, bounds.min.x}, {bounds.min.y, bounds.max.y}, {0, 1.4}},
      {.reflectance = 0.03, .extinction = 0.015 * rain * speed}, kEllipsoid);
  return spray;
}

void CastObjects(const Scene& scene, RayCaster& caster, SimulatedSweep& sweep) {
  std::vector<std::pair<double, int32_t>> order;
  order.reserve(scene.objects.size());
  for (const SceneObject& object : scene.objects) {
    order.emplace_back(Length(object.placement.GetPosition(sweep.timestamp) - sweep.pose.position),
                       order.size());
  }
  std::ranges::sort(order);
  sweep.instances.resize(order.size());
  for (const auto& [distance, index] : order) {
    const SceneObject& object = scene.objects[index];
    const Placement& placement = object.placement;
    // A mesh instance is treated like a pillar: it is vertical and rigid.
    const Kind kind = object.is_builtin() ? static_cast<Kind>(object.kind) : Kind::kPillar;
    const std::string_view road_class = GetKinds()[static_cast<size_t>(kind)].road_class;
    const bool is_vehicle = road_class == "car" || road_class == "truck";
    std::optional<Body> animated;
    if (placement.speed > 0 && sweep.timestamp > 0 && !is_vehicle && object.is_builtin()) {
      BodySpec spec = object.spec;
      spec.time = sweep.timestamp;
      animated = GenerateBody(kind, spec, object.seed);
    }
    const Body& body = animated ? *animated : object.body;
    const Pose pose = ComputeBodyPose(scene.ground, placement, sweep.timestamp, FollowsSlope(kind));
    const Rotation rotation(pose.orientation);
    sweep.instances[index] = {object.kind, ComputeUprightBox(body, pose, placement.yaw),
                              placement.GetVelocity(), 0, static_cast<size_t>(index)};
    caster.CastBody(body, pose.position, rotation, index);
    if (is_vehicle && scene.rain > 0 && placement.speed > 3) {
      caster.CastBody(MakeSpray(body, placement.speed, scene.rain), pose.position, rotation,
                      kNoisePoint);
    }
  }
}

// Applies the receiver's model to the hits, and appends the returns to `sweep`.
void DetectReturns(const Scene& scene, const RayGrid& grid, const std::vector<Hit>& hits,
                   Random& random, SimulatedSweep& sweep) {
  // Two surfaces produce one mixed return if their echoes overlap.
  constexpr Interval kMixedGap{0.15, 1.2};
  constexpr float kMaxSurfaceDistance = 0.2F;
  const Lidar& lidar = scene.rig.lidar;
  const auto sensitivity = static_cast<float>(10 * lidar.detection_range * lidar.detection_range *
                                              (1 - 0.5 * scene.rain));
  const auto retention = static_cast<float>(1 - lidar.dropout_probability);
  const auto droplet_probability = static_cast<float>(0.004 * scene.rain);
  const auto range_noise = static_cast<float>(lidar.range_noise);
  const size_t neighbor_stride = lidar.pattern == ScanPattern::kRaster ? grid.row_min_z.size() : 1;
  // Surface detail that the solids omit, such as trim and folds, acts as further range noise.
  std::vector<float> instance_noise;
  instance_noise.reserve(scene.objects.size());
  for (const SceneObject& object : scene.objects) {
    instance_noise.push_back(
        std::hypot(range_noise, Sampler(object.seed, /*stream=*/1).SampleLogUniform(0.003, 0.025)));
  }
  sweep.cloud.points.reserve(hits.size());
  sweep.point_instances.reserve(hits.size());
  for (size_t i = 0; i < hits.size(); ++i) {
    Hit hit = hits[i];
    // One draw supplies four uniform values.
    const auto bits = std::bit_cast<std::array<uint16_t, 4>>(random());
    const auto get_uniform = [&](size_t index) {
      return static_cast<float>(bits[index]) * 0x1p-16F;
    };
    if (get_uniform(0) < droplet_probability) {
      const auto range = static_cast<float>(0.8 - 3 * std::log(1 - random.SampleUniform()));
      if (range < hit.range) hit = {range, 0.1F, kNoisePoint};
    }
    const RayGrid::Ray& ray = grid.rays[i];
    const RayGrid::Beam& beam = grid.beams[ray.beam];
    const float signal = hit.reflectance * beam.gain * sensitivity / (hit.range * hit.range);
    if (get_uniform(1) * (1 + signal * signal) >= retention * signal * signal) continue;
    const size_t neighbor = (bits[0] & 1) != 0 ? i + neighbor_stride : i - neighbor_stride;
    if (hit.instance >= 0 && neighbor < hits.size() && hits[neighbor].instance != hit.instance) {
      const float gap = hits[neighbor].range - hit.range;
      if (gap > kMixedGap.min && gap < kMixedGap.max &&
          random.SampleBernoulli(lidar.mixed_return_probability)) {
        const auto shift = static_cast<float>(random.SampleUniform(0, gap));
        hit.range += shift;
        if (shift > kMaxSurfaceDistance) hit.instance = kNoisePoint;
      }
    }
    // A triangular distribution with unit variance; weak returns are noisier.
    const float noise = (get_uniform(2) - get_uniform(3)) * 2.449F * (signal < 3 ? 1.6F : 1);
    const float deviation = hit.instance >= 0 ? instance_noise[hit.instance] : range_noise;
    const float range = hit.range + beam.range_offset + deviation * noise;
    sweep.cloud.points.push_back({(ray.x - beam.azimuth_offset * ray.y) * range,
                                  (ray.y + beam.azimuth_offset * ray.x) * range,
                                  (ray.z + beam.elevation_offset) * range});
    sweep.point_instances.push_back(hit.instance);
    if (hit.instance >= 0) ++sweep.instances[hit.instance].point_count;
  }
}

}  // namespace

SimulatedSweep RenderSweep(const Scene& scene, double timestamp) {
  const SensorRig& rig = scene.rig;
  const Pose mount_pose =
      ComputeBodyPose(scene.ground, rig.placement, timestamp, rig.platform != Platform::kPole);
  const Rotation mount_rotation(mount_pose.orientation);
  SimulatedSweep sweep{.cloud = {.single_precision = true},
                       .pose = {mount_pose.position + mount_rotation({0, 0, rig.height}),
                                ComposeRotations(mount_pose.orientation, rig.orientation)},
                       .timestamp = timestamp};
  Random random(MixBits(scene.seed), std::bit_cast<uint64_t>(timestamp));
  const RayGrid grid = GenerateRays(rig.lidar, Random(scene.seed, /*stream=*/1), random);
  RayCaster caster(rig.lidar, grid, sweep.pose, random);
  caster.CastBody(rig.mount, mount_pose.position, mount_rotation, kMountPoint);
  CastObjects(scene, caster, sweep);
  // A wet road reflects specularly, away from the sensor.
  caster.CastGround(scene.ground, scene.road_reflectance * std::pow(0.03, scene.rain),
                    kGroundPoint);
  DetectReturns(scene, grid, caster.hits(), random, sweep);
  return sweep;
}

}  // namespace anyview::world
