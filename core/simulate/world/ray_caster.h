#pragma once

#include <cstdint>
#include <vector>

#include "core/simulate/world/body.h"
#include "core/simulate/world/ground.h"
#include "core/simulate/world/lidar.h"

namespace anyview::world {

// The nearest surface along one ray.
struct Hit {
  float range = 0;
  // The apparent reflectance, which includes the angle of incidence. 0 if the ray hit nothing.
  float reflectance = 0;
  int32_t instance = 0;
};

// A z-buffer over the rays of one sweep. Casting near bodies first is faster.
class RayCaster {
 public:
  // `grid` and `random` must outlive the caster. `pose` is sensor to world.
  RayCaster(const Lidar& lidar, const RayGrid& grid, const Pose& pose, Random& random);

  // `position` and `rotation` transform the body's coordinates to the world's.
  void CastBody(const Body& body, const Vec3& position, const Rotation& rotation, int32_t instance);
  void CastGround(const Ground& ground, float road_reflectance, int32_t instance);

  // Parallel to RayGrid::rays.
  const std::vector<Hit>& hits() const { return hits_; }

 private:
  // `solid` is in the sensor's frame.
  void CastSolid(Solid solid, int32_t instance);

  const RayGrid& grid_;
  Random& random_;
  Vec3 sensor_position_;
  Rotation sensor_rotation_;
  double half_divergence_;
  double max_range_;
  std::vector<Hit> hits_;
};

}  // namespace anyview::world
