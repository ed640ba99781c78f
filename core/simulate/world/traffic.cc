#include "core/simulate/world/traffic.h"

#include <deque>

#include "core/simulate/world/layouts.h"
#include "core/simulate/world/lots.h"

namespace anyview::world {

// An object that passes along one lane.
struct Traveler {
  SceneObject object;
  double start_time = 0;
  std::vector<float> distances;  // Along its heading, from x = 0, at each step from start_time.
};

struct TrafficScene {
  Scene street;
  std::vector<Traveler> travelers;
};

namespace {

constexpr double kTrafficStepSeconds = 0.1;
constexpr double kTrafficRadius = 60;
// The street is already busy at time 0.
constexpr double kWarmUpSeconds = 100;
constexpr double kStopLineDistance = 10;
constexpr double kSignalPeriodSeconds = 40;
constexpr double kRedSeconds = 15;

struct Lane {
  double offset;  // To the right of the street's axis.
  KindWeights kinds;
  Interval speeds;
  double arrivals_per_second;
  double min_gap;
  bool has_signal;
  double mesh_fraction = 0;
};

// The acceleration of the intelligent driver model (Treiber, Hennecke and Helbing, 2000).
double ComputeAcceleration(double speed, double desired_speed, double gap, double closing_speed,
                           double min_gap) {
  constexpr double kAcceleration = 1.6;
  constexpr double kDeceleration = 2.2;
  const double desired_gap =
      min_gap +
      std::max(0.0, speed * (1 + closing_speed / (2 * std::sqrt(kAcceleration * kDeceleration))));
  return kAcceleration *
         (1 - std::pow(speed / desired_speed, 4) - std::pow(desired_gap / std::max(gap, 0.05), 2));
}

void SimulateLane(const Lane& lane, double yaw, SceneBuilder& builder,
                  std::vector<Traveler>& travelers) {
  struct Follower {
    size_t index;
    Bounds bounds;
    double desired_speed;
    double speed;
    double distance = -kTrafficRadius;
  };
  Sampler& random = builder.random();
  std::deque<Follower> queue;
  for (int step = 0; step * kTrafficStepSeconds < kWarmUpSeconds + builder.duration() + 1; ++step) {
    const double time = step * kTrafficStepSeconds - kWarmUpSeconds;
    if (random.SampleBernoulli(lane.arrivals_per_second * kTrafficStepSeconds) &&
        (queue.empty() || queue.back().distance + queue.back().bounds.min.x >
                              5 * lane.min_gap + lane.speeds.max - kTrafficRadius)) {
      const double speed = random(lane.speeds.min, lane.speeds.max);
      const double y = -std::cos(yaw) * (lane.offset + random(-0.1, 0.1) * lane.min_gap);
      const Placement placement{0, y, yaw, speed};
      const bool is_mesh =
          !builder.scene().mesh_kinds.empty() && random.SampleBernoulli(lane.mesh_fraction);
      SceneObject object = is_mesh
                               ? builder.MakeMeshObject(placement)
                               : builder.MakeObject(random.SampleWeighted(lane.kinds), placement);
      queue.push_back({travelers.size(), object.body.ComputeBounds(), speed, speed});
      travelers.push_back({std::move(object), time});
    }
    const bool is_red = std::fmod(time + 3 * kSignalPeriodSeconds, kSignalPeriodSeconds) >=
                        kSignalPeriodSeconds - kRedSeconds;
    const Follower* leader = nullptr;
    for (Follower& follower : queue) {
      const auto follow = [&](double obstacle, double obstacle_speed) {
        return ComputeAcceleration(follower.speed, follower.desired_speed,
                                   obstacle - follower.distance - follower.bounds.max.x,
                                   follower.speed - obstacle_speed, lane.min_gap);
      };
      double acceleration = leader == nullptr
                                ? follow(kInfinity, 0)
                                : follow(leader->distance + leader->bounds.min.x, leader->speed);
      const double stop_gap = kStopLineDistance - follower.distance - follower.bounds.max.x;
      if (lane.has_signal && is_red && stop_gap > follower.speed * follower.speed / 7)
        acceleration = std::min(acceleration, follow(kStopLineDistance, 0));
      follower.speed =
          std::max(0.0, follower.speed + std::max(acceleration, -7.0) * kTrafficStepSeconds);
      follower.distance += follower.speed * kTrafficStepSeconds;
      travelers[follower.index].distances.push_back(static_cast<float>(follower.distance));
      leader = &follower;
    }
    if (!queue.empty() && queue.front().distance > kTrafficRadius) queue.pop_front();
  }
}

}  // namespace

std::shared_ptr<const TrafficScene> GenerateTraffic(WorldOptions options, uint64_t seed) {
  static constexpr Weighted<Kind> kVehicles[] = {{Kind::kCar, 48},  {Kind::kSuv, 24},
                                                 {Kind::kVan, 9},   {Kind::kPickup, 5},
                                                 {Kind::kTruck, 9}, {Kind::kBus, 5}};
  static constexpr Weighted<Kind> kCyclists[] = {{Kind::kBicyclist, 1}};
  static constexpr Weighted<Kind> kWalkers[] = {{Kind::kPedestrian, 10}, {Kind::kChild, 1}};
  static constexpr Lane kLanes[] = {{1.75, kVehicles, {9, 14}, 0.2, 1.8, true, 0.1},
                                    {5.25, kVehicles, {7, 12}, 0.2, 1.8, true, 0.3},
                                    {7.7, kCyclists, {3.5, 6.5}, 0.06, 1, true},
                                    {10.6, kWalkers, {1, 1.7}, 0.08, 0.6, true},
                                    {11.6, kWalkers, {1, 1.7}, 0.08, 0.6, false}};
  options.platform = Platform::kPole;
  options.sensor_height = options.sensor_height.value_or(4.5);
  options.sensor_tilt = options.sensor_tilt.value_or(0);
  options.rain = options.rain.value_or(0);
  if (!options.lidar)
    options.lidar = {.beam_elevations = MakeUniformElevations(64, -45, 0), .azimuth_step = 0.35};
  Sampler random(seed);
  auto traffic = std::make_shared<TrafficScene>();
  InitializeScene(options, Layout::kStreet, seed, random, traffic->street);
  SceneBuilder builder(options, random, traffic->street);
  BuildEmptyStreet(builder, kTrafficHalfWidth);
  for (const double yaw : {0.0, kPi}) {
    for (const Lane& lane : kLanes) SimulateLane(lane, yaw, builder, traffic->travelers);
  }
  return traffic;
}

SimulatedSweep RenderTraffic(const TrafficScene& traffic, double timestamp, size_t sensor) {
  Scene scene = traffic.street;
  if (Placement& pole = scene.rig.placement; sensor == 1) pole = {-pole.x, -pole.y, pole.yaw + kPi};
  const size_t static_count = scene.objects.size();
  std::vector<size_t> ids;
  for (size_t i = 0; i < traffic.travelers.size(); ++i) {
    const auto& [object, start_time, distances] = traffic.travelers[i];
    const double step = (timestamp - start_time) / kTrafficStepSeconds;
    if (step < 0 || step + 1 >= static_cast<double>(distances.size())) continue;
    const double first = distances[static_cast<size_t>(step)];
    const double second = distances[static_cast<size_t>(step) + 1];
    Placement& placement = scene.objects.emplace_back(object).placement;
    placement.speed = (second - first) / kTrafficStepSeconds;
    if (placement.speed < 0.05) placement.speed = 0;
    // A placement gives the position at time 0.
    const double distance =
        std::lerp(first, second, step - std::floor(step)) - placement.speed * timestamp;
    placement.x = distance * std::cos(placement.yaw);
    ids.push_back(static_count + i);
  }
  SimulatedSweep sweep = RenderSweep(scene, timestamp);
  for (size_t i = 0; i < ids.size(); ++i) sweep.instances[static_count + i].id = ids[i];
  return sweep;
}

}  // namespace anyview::world
