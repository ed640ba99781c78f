#include "core/simulate/world/scene_builder.h"

namespace anyview::world {
namespace {

// Solids that start above this height, such as canopies, are not part of a footprint.
constexpr double kFootprintHeight = 1.2;

}  // namespace

SceneBuilder::SceneBuilder(const WorldOptions& options, Sampler& random, Scene& scene)
    : options_(options), random_(random), scene_(scene) {
  for (const Kind kind : options.excluded_kinds) excluded_kinds_.set(static_cast<size_t>(kind));
}

Placement SceneBuilder::TransformToWorld(Placement placement) const {
  for (int i = 0; i < quarter_turns_; ++i)
    placement = {-placement.y, placement.x, placement.yaw + kPi / 2, placement.speed};
  return placement;
}

void SceneBuilder::SetSurface(const Area& area, Surface surface) {
  const Placement a = TransformToWorld({area.x.min, area.y.min});
  const Placement b = TransformToWorld({area.x.max, area.y.max});
  scene_.ground.SetSurface(
      {{std::min(a.x, b.x), std::max(a.x, b.x)}, {std::min(a.y, b.y), std::max(a.y, b.y)}},
      surface);
}

SceneBuilder::Footprint SceneBuilder::MakeFootprint(const Bounds& bounds,
                                                    const Placement& placement) {
  const Vec3 direction{std::cos(placement.yaw), std::sin(placement.yaw), 0};
  const Vec3 half_size = bounds.size() * 0.5;
  const Vec3 offset = bounds.min + half_size;
  return {Vec3{placement.x, placement.y, 0} + direction * offset.x +
              Vec3{-direction.y, direction.x, 0} * offset.y,
          direction,
          direction * placement.speed,
          half_size.x,
          half_size.y,
          std::sqrt(half_size.x * half_size.x + half_size.y * half_size.y)};
}

// The separating axis test, swept over [0, duration].
bool SceneBuilder::Collide(const Footprint& a, const Footprint& b) const {
  const Vec3 offset = b.center - a.center;
  const Vec3 velocity = b.velocity - a.velocity;
  const double radius = a.radius + b.radius;
  if (std::abs(offset.x) > radius + std::abs(velocity.x) * duration() ||
      std::abs(offset.y) > radius + std::abs(velocity.y) * duration()) {
    return false;
  }
  Interval overlap{0, duration()};
  for (const Vec3& axis : {a.direction, Vec3{-a.direction.y, a.direction.x, 0}, b.direction,
                           Vec3{-b.direction.y, b.direction.x, 0}}) {
    double extent = 0;
    for (const Footprint* footprint : {&a, &b}) {
      extent += footprint->half_length * std::abs(Dot(axis, footprint->direction)) +
                footprint->half_width * std::abs(Cross(axis, footprint->direction).z);
    }
    const double distance = Dot(offset, axis);
    const double rate = Dot(velocity, axis);
    if (std::abs(rate) < 1e-9) {
      if (std::abs(distance) >= extent) return false;
      continue;
    }
    const double half_time = extent / std::abs(rate);
    overlap = {std::max(overlap.min, -distance / rate - half_time),
               std::min(overlap.max, -distance / rate + half_time)};
  }
  return overlap.min <= overlap.max;
}

bool SceneBuilder::TryReserve(const Footprint& footprint) {
  // Recent footprints are the most likely to collide.
  if (std::any_of(footprints_.rbegin(), footprints_.rend(),
                  [&](const Footprint& other) { return Collide(footprint, other); })) {
    return false;
  }
  footprints_.push_back(footprint);
  return true;
}

void SceneBuilder::PlaceSensor(const Placement& placement) {
  SensorRig& rig = scene_.rig;
  rig.placement = TransformToWorld(placement);
  if (rig.platform == Platform::kPole) rig.placement.speed = 0;
  Bounds bounds = rig.mount.ComputeBounds();
  bounds.Include({-0.7, -0.7, 0});
  bounds.Include({0.7, 0.7, 0});
  footprints_.push_back(MakeFootprint(bounds, rig.placement));
}

SceneObject SceneBuilder::MakeObject(Kind kind, const Placement& placement, BodySpec spec) {
  spec.speed = placement.speed;
  const uint64_t seed = random_();
  return {static_cast<size_t>(kind), TransformToWorld(placement), GenerateBody(kind, spec, seed),
          spec, seed};
}

bool SceneBuilder::TryInsert(SceneObject object) {
  Bounds bounds = object.body.ComputeBounds(kFootprintHeight);
  bounds.Include({});
  if (!TryReserve(MakeFootprint(bounds, object.placement))) return false;
  scene_.objects.push_back(std::move(object));
  return true;
}

std::optional<Bounds> SceneBuilder::TryAdd(Kind kind, const Placement& placement, BodySpec spec) {
  if (excluded_kinds_[static_cast<size_t>(kind)] || !TryInsert(MakeObject(kind, placement, spec)))
    return std::nullopt;
  return scene_.objects.back().body.ComputeBounds(kFootprintHeight);
}

void SceneBuilder::AddOverlapping(Kind kind, const Placement& placement, const BodySpec& spec) {
  if (excluded_kinds_[static_cast<size_t>(kind)]) return;
  const SceneObject& object = scene_.objects.emplace_back(MakeObject(kind, placement, spec));
  const Bounds bounds = object.body.ComputeBounds(kFootprintHeight);
  if (!bounds.empty()) footprints_.push_back(MakeFootprint(bounds, object.placement));
}

void SceneBuilder::AddQueue(KindWeights kinds, Interval x, const Placement& lane, Interval gaps) {
  for (double start = x.min + random_(0, gaps.max); start < x.max;) {
    const Kind kind = random_.SampleWeighted(kinds);
    SceneObject object = MakeObject(kind, lane, {});
    const Bounds bounds = object.body.ComputeBounds();
    const double half_length = std::max(bounds.max.x, -bounds.min.x);
    // A moving object keeps the lane's yaw, so that it stays in the lane.
    const double yaw_error = lane.speed > 0 ? 0 : random_.SampleNormal(0.08 / half_length);
    object.placement = TransformToWorld({start + half_length, lane.y + random_.SampleNormal(0.17),
                                         lane.yaw + yaw_error, lane.speed});
    start += 2 * half_length;
    if (start < x.max && !excluded_kinds_[static_cast<size_t>(kind)]) TryInsert(std::move(object));
    start += random_.SampleLogUniform(gaps.min, gaps.max);
  }
}

void SceneBuilder::Reserve(const Area& area) {
  footprints_.push_back(MakeFootprint({{area.x.min, area.y.min, 0}, {area.x.max, area.y.max, 0}},
                                      TransformToWorld({})));
}

SceneObject SceneBuilder::MakeMeshObject(const Placement& placement) {
  const size_t index = random_.SampleIndex(options_.mesh_kinds.size());
  const MeshBvh& mesh = *options_.mesh_kinds[index].mesh;
  const Vec3 half_size = mesh.size() * (0.5 * random_(0.95, 1.05));
  SceneObject object{.kind = kKindCount + index, .placement = placement, .seed = random_()};
  object.body.AddCentered({0, 0, half_size.z}, half_size).mesh = &mesh;
  return object;
}

void SceneBuilder::AddRequestedObjects(const Area& area) {
  constexpr size_t kAttemptsPerObject = 25;
  const Placement& sensor = scene_.rig.placement;
  // Returns nullopt if the sampled position is outside `area`. Half are within 20 m.
  const auto sample_near_sensor = [&]() -> std::optional<Placement> {
    const double range = random_(2, 39);
    const double half_fov = Radians(scene_.rig.lidar.horizontal_fov / 2);
    const double azimuth = sensor.yaw + random_(-half_fov, half_fov);
    const Placement placement{sensor.x + range * std::cos(azimuth),
                              sensor.y + range * std::sin(azimuth), random_.SampleAngle()};
    if (std::abs(placement.x - area.x.center()) > area.x.size() / 2 ||
        std::abs(placement.y - area.y.center()) > area.y.size() / 2) {
      return std::nullopt;
    }
    return placement;
  };
  size_t remaining_count = options_.mesh_kinds.empty() ? 0 : options_.mesh_instance_count;
  for (size_t i = kAttemptsPerObject * remaining_count; i > 0 && remaining_count > 0; --i) {
    std::optional<Placement> placement = sample_near_sensor();
    if (!placement) continue;
    if (duration() > 0) {
      // It passes the sampled position at some time.
      placement->speed = random_.SampleOrZero(0.8, 1, 3);
      const Vec3 start = placement->GetPosition(-random_(0, duration()));
      placement->x = start.x;
      placement->y = start.y;
    }
    SceneObject object = MakeMeshObject(*placement);
    if (TryInsert(std::move(object))) --remaining_count;
  }
}

Placement SceneBuilder::SamplePlacement(const Area& area) {
  return {random_(area.x.min, area.x.max), random_(area.y.min, area.y.max), random_.SampleAngle()};
}

size_t SceneBuilder::SampleCount(const Area& area, double density) {
  return area.x.size() > 0 && area.y.size() > 0 ? random_.SamplePoisson(area.size() * density) : 0;
}

}  // namespace anyview::world
