#pragma once

#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/simulate/world/scene.h"
#include "core/simulate/world/traffic.h"
#include "core/track/site.h"
#include "core/track/track.h"

// Sweeps for the tracker's tests and benchmarks.
namespace anyview {

inline Site MakeTrafficSite() {
  return {.lines = {{"street", {0, -world::kTrafficHalfWidth}, {0, world::kTrafficHalfWidth}}}};
}

inline world::WorldOptions MakeTrafficOptions(int beam_count, double azimuth_step,
                                              double duration) {
  return {.lidar = world::Lidar{.beam_elevations = world::MakeUniformElevations(beam_count, -45, 0),
                                .azimuth_step = azimuth_step},
          .duration = duration};
}

inline Sweep MakePosedSweep(world::SimulatedSweep simulated) {
  simulated.cloud.pose = simulated.pose;
  return {simulated.timestamp, {std::move(simulated.cloud)}};
}

// Counts by label of the instances that cross the line of MakeTrafficSite.
class TrueCrossingCounter {
 public:
  void AddSweep(const world::SimulatedSweep& sweep) {
    for (const world::Instance& instance : sweep.instances) {
      const bool is_left = instance.box.centre.x < 0;
      const auto [entry, is_new] = was_left_.try_emplace(instance.id, is_left);
      // A person's box sways with the gait, so only a change in the direction of travel counts.
      if (entry->second == is_left || (instance.velocity.x > 0) == is_left) continue;
      entry->second = is_left;
      ++counts[std::string(world::GetKindInfo({}, instance.kind).road_class)];
    }
  }

  std::map<std::string, int> counts;

 private:
  std::map<size_t, bool> was_left_;
};

// The returns of a simulated pedestrian 8 m along x from the sensor, relative to its feet.
inline std::vector<Vec3> ScanPedestrian() {
  world::Scene scene;
  scene.rig.lidar.beam_elevations = world::MakeUniformElevations(40, -20, 4);
  scene.rig.lidar.azimuth_step = 0.35;
  scene.rig.platform = world::Platform::kPole;
  scene.rig.height = 2;
  scene.objects.push_back({static_cast<size_t>(world::Kind::kPedestrian),
                           {8, 0, 0.5},
                           world::GenerateBody(world::Kind::kPedestrian, {.speed = 1.2}, 1)});
  const world::SimulatedSweep sweep = world::RenderSweep(scene, 0);
  std::vector<Vec3> points;
  for (size_t i = 0; i < sweep.cloud.size(); ++i) {
    if (sweep.point_instances[i] == 0) points.push_back(sweep.cloud.points[i] - Vec3{8, 0, -2});
  }
  return points;
}

// Level ground 2 m below the origin, with a pedestrian at each of `positions`. Nothing is occluded.
inline PointCloud MakeCrowdCloud(const std::vector<Point2>& positions, int radius) {
  static const std::vector<Vec3> pedestrian = ScanPedestrian();
  PointCloud cloud;
  for (int x = -2 * radius; x <= 2 * radius; ++x) {
    for (int y = -2 * radius; y <= 2 * radius; ++y)
      cloud.points.push_back({0.5 * x + 0.2, 0.5 * y + 0.2, -2});
  }
  for (const Point2& position : positions) {
    const YawRotation rotation(std::atan2(position.y, position.x));
    for (const Vec3& p : pedestrian)
      cloud.points.push_back(rotation(p) + Vec3{position.x, position.y, -2});
  }
  return cloud;
}

}  // namespace anyview
