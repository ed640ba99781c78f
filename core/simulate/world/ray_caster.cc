#include "core/simulate/world/ray_caster.h"

#include "core/simulate/world/mesh_bvh.h"

namespace anyview::world {
namespace {

using Float3 = std::array<float, 3>;

Float3 ToFloat3(const Vec3& v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}
float DotFloat3(const Float3& a, const Float3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
float SampleUnitFloat(Random& random) {
  return static_cast<float>(static_cast<int32_t>(random() >> 40)) * 0x1p-24F;
}

// The cells of a RayGrid that a solid can cover. Columns may lie outside the grid.
struct AngularBounds {
  size_t first_row, end_row;
  float min_azimuth, max_azimuth;
};

// `solid` is in the sensor's frame, and `min_range` is its distance from the sensor.
AngularBounds ComputeAngularBounds(const Solid& solid, float min_range, const RayGrid& grid) {
  const Float3 center = ToFloat3(solid.center);
  const std::array<Float3, 3> edges = {ToFloat3(solid.axes[0] * solid.half_size.x),
                                       ToFloat3(solid.axes[1] * solid.half_size.y),
                                       ToFloat3(solid.axes[2] * solid.half_size.z)};
  const float half_height = std::abs(edges[0][2]) + std::abs(edges[1][2]) + std::abs(edges[2][2]);
  const auto max_range = static_cast<float>(Length(solid.center) + Length(solid.half_size));
  const float top = center[2] + half_height;
  const float bottom = center[2] - half_height;
  const float max_z = top / (top > 0 ? min_range : max_range) + 1e-5F;
  const float min_z = bottom / (bottom < 0 ? min_range : max_range) - 1e-5F;
  AngularBounds bounds{
      static_cast<size_t>(std::ranges::lower_bound(grid.row_max_z, min_z) - grid.row_max_z.begin()),
      static_cast<size_t>(std::ranges::upper_bound(grid.row_min_z, max_z) - grid.row_min_z.begin()),
      static_cast<float>(-kPi), static_cast<float>(kPi)};
  if (bounds.first_row >= bounds.end_row) return bounds;
  // The extreme corners by diamond angle, which is monotonic in the azimuth from the center.
  float min_angle = 0;
  float max_angle = 0;
  for (int corner = 0; corner < 8; ++corner) {
    float x = center[0];
    float y = center[1];
    for (int axis = 0; axis < 3; ++axis) {
      const float sign = (corner >> axis & 1) != 0 ? 1 : -1;
      x += sign * edges[axis][0];
      y += sign * edges[axis][1];
    }
    const float along = x * center[0] + y * center[1];
    const float across = y * center[0] - x * center[1];
    const float norm = std::abs(along) + std::abs(across);
    if (norm < 1e-6F) return bounds;
    const float angle =
        std::copysign(along > 0 ? std::abs(across) / norm : 1 - along / norm, across);
    min_angle = std::min(min_angle, angle);
    max_angle = std::max(max_angle, angle);
  }
  if (max_angle - min_angle >= 1.99F) return bounds;  // The solid surrounds the sensor's z axis.
  const auto to_radians = [](float angle) {
    const float magnitude = std::abs(angle);
    return std::atan2(std::min(magnitude, 2 - magnitude), 1 - magnitude) + 1e-5F;
  };
  const float azimuth = std::atan2(center[1], center[0]);
  bounds.min_azimuth = azimuth - to_radians(min_angle);
  bounds.max_azimuth = azimuth + to_radians(max_angle);
  return bounds;
}

// Intersects rays from the sensor with one solid, in the solid's unit coordinates.
class SolidIntersector {
 public:
  // `solid` is in the sensor's frame, and must outlive the intersector.
  explicit SolidIntersector(const Solid& solid)
      : solid_(solid),
        rows_{ToFloat3(solid.axes[0] * (1 / solid.half_size.x)),
              ToFloat3(solid.axes[1] * (1 / solid.half_size.y)),
              ToFloat3(solid.axes[2] * (1 / solid.half_size.z))},
        inverse_half_size_(
            ToFloat3({1 / solid.half_size.x, 1 / solid.half_size.y, 1 / solid.half_size.z})),
        rounding_(ToFloat3(solid.rounding)),
        taper_(static_cast<float>(solid.taper)),
        is_rounded_(solid.rounding != Vec3{}) {
    for (int i = 0; i < 3; ++i) origin_[i] = -DotFloat3(rows_[i], ToFloat3(solid.center));
  }

  // Replaces `hit`, except for its instance, and returns true if the ray stops at the solid first.
  bool Intersect(const RayGrid::Ray& ray, Random& random, Hit& hit) const {
    const Float3 unit_ray{ray.x, ray.y, ray.z};
    const Float3 direction{DotFloat3(rows_[0], unit_ray), DotFloat3(rows_[1], unit_ray),
                           DotFloat3(rows_[2], unit_ray)};
    Segment segment{.exit = hit.range};
    Float3 entries;
    for (int i = 0; i < 3; ++i) {
      const float inverse = 1 / direction[i];
      const float middle = -origin_[i] * inverse;
      entries[i] = middle - std::abs(inverse);
      segment.entry = std::max(segment.entry, entries[i]);
      segment.exit = std::min(segment.exit, middle + std::abs(inverse));
    }
    if (!(segment.entry < segment.exit)) return false;
    if (solid_.mesh != nullptr) return IntersectMesh(direction, hit);
    for (int i = 0; i < 3; ++i) segment.normal[i] = entries[i] == segment.entry ? 1 : 0;
    if (is_rounded_ && !ClipByQuadric(direction, segment)) return false;
    for (size_t i = 0; i < solid_.plane_count; ++i)
      ClipByPlane(solid_.planes[i], direction, segment);
    return segment.entry < segment.exit && Scatter(direction, segment, random, hit);
  }

 private:
  // The part of a ray inside the solid, and the unnormalized normal at its entry.
  struct Segment {
    float entry = 0;
    float exit = 0;
    Float3 normal{};
  };

  Float3 GetPoint(const Float3& direction, float range) const {
    return {origin_[0] + range * direction[0], origin_[1] + range * direction[1],
            origin_[2] + range * direction[2]};
  }

  bool IntersectMesh(const Float3& direction, Hit& hit) const {
    const auto range = static_cast<float>(
        solid_.mesh->Intersect({origin_[0], origin_[1], origin_[2]},
                               {direction[0], direction[1], direction[2]}, hit.range));
    if (range >= hit.range) return false;
    hit = {range, static_cast<float>(solid_.material.reflectance)};
    return true;
  }

  bool ClipByQuadric(const Float3& direction, Segment& segment) const {
    // Solving from the cube's entry point, not from the sensor, avoids cancellation.
    const float start = segment.entry;
    const Float3 point = GetPoint(direction, start);
    float a = 1e-12F;
    float b = taper_ * direction[2] / 2;
    float c = taper_ * (point[2] + 1) - 1;
    for (int i = 0; i < 3; ++i) {
      a += rounding_[i] * direction[i] * direction[i];
      b += rounding_[i] * direction[i] * point[i];
      c += rounding_[i] * point[i] * point[i];
    }
    const float discriminant = b * b - a * c;
    if (discriminant < 0) return false;
    const float root = std::sqrt(discriminant);
    segment.exit = std::min(segment.exit, start + (root - b) / a);
    if (c > 0) {
      segment.entry = start + std::max(0.0F, (-root - b) / a);
      const Float3 entry = GetPoint(direction, segment.entry);
      segment.normal = {rounding_[0] * entry[0], rounding_[1] * entry[1],
                        rounding_[2] * entry[2] + taper_ / 2};
    }
    return true;
  }

  void ClipByPlane(const Solid::Plane& plane, const Float3& direction, Segment& segment) const {
    const float rate = DotFloat3(plane.normal, direction);
    const float range = (plane.offset - DotFloat3(plane.normal, origin_)) / rate;
    if (rate >= 0) {
      segment.exit = std::min(segment.exit, range);
    } else if (range > segment.entry) {
      segment.entry = range;
      segment.normal = plane.normal;
    }
  }

  bool Scatter(const Float3& direction, const Segment& segment, Random& random, Hit& hit) const {
    const Material& material = solid_.material;
    const auto reflectance = static_cast<float>(material.reflectance);
    if (segment.entry == 0) return false;  // A solid that contains the sensor is invisible.
    if (material.extinction > 0) {         // The Beer-Lambert law.
      const float range = segment.entry - std::log(1 - SampleUnitFloat(random)) /
                                              static_cast<float>(material.extinction);
      if (range >= segment.exit) return false;
      hit = {range, reflectance * (0.1F + SampleUnitFloat(random))};
      return true;
    }
    if (material.bar_period > 0) {
      const double phase =
          (GetPoint(direction, segment.entry)[0] + 1) * solid_.half_size.x / material.bar_period;
      if (phase - static_cast<int>(phase) < material.transmission) return false;
    } else if (material.transmission > 0 && SampleUnitFloat(random) < material.transmission) {
      if (material.rim_fraction == 0) return false;
      const Float3 point = GetPoint(direction, segment.entry);
      if (std::hypot(point[0], point[2]) < 1 - material.rim_fraction) return false;
    }
    const Float3 normal{segment.normal[0] * inverse_half_size_[0],
                        segment.normal[1] * inverse_half_size_[1],
                        segment.normal[2] * inverse_half_size_[2]};
    const float cosine = std::abs(DotFloat3(segment.normal, direction)) /
                         std::sqrt(DotFloat3(normal, normal) + 1e-20F);
    const auto gloss = static_cast<float>(material.gloss);
    const float squared = cosine * cosine;
    hit = {segment.entry,
           reflectance * ((1 - gloss) * std::sqrt(cosine) + gloss * squared * squared + 1e-3F)};
    return true;
  }

  const Solid& solid_;
  std::array<Float3, 3> rows_;  // Sensor to unit coordinates.
  Float3 origin_{};
  Float3 inverse_half_size_;
  Float3 rounding_;
  float taper_;
  bool is_rounded_;
};

// Where a ray crosses the ground's base height, and the rate at which its clearance decreases.
struct GroundCrossing {
  float range = 0;
  float descent = 0;
};

// Ray marching with a final secant step. `clearance` is that of `origin`. Returns a range of 0 if
// there is no crossing before `max_range`.
GroundCrossing MarchToGround(const Ground& ground, const Float3& origin, const Float3& direction,
                             float clearance, float max_range) {
  // Steps assume that the ground rises at this gradient, so they can miss only narrow crests.
  const float assumed_descent = std::max(0.06F - direction[2], 0.03F);
  for (float range = 0; range < max_range;) {
    const float next_range =
        std::min(max_range, range + clearance / assumed_descent + 0.3F + 0.25F * range);
    const float next_clearance = origin[2] + next_range * direction[2] -
                                 ground.GetBaseHeight(origin[0] + next_range * direction[0],
                                                      origin[1] + next_range * direction[1]);
    if (next_clearance <= 0) {
      const float descent = (clearance - next_clearance) / (next_range - range);
      const float estimate = range + clearance / descent;
      const float error = origin[2] + estimate * direction[2] -
                          ground.GetBaseHeight(origin[0] + estimate * direction[0],
                                               origin[1] + estimate * direction[1]);
      return {std::clamp(estimate + error / descent, range, next_range), descent};
    }
    range = next_range;
    clearance = next_clearance;
  }
  return {};
}

}  // namespace

RayCaster::RayCaster(const Lidar& lidar, const RayGrid& grid, const Pose& pose, Random& random)
    : grid_(grid),
      random_(random),
      sensor_position_(pose.position),
      sensor_rotation_(pose.orientation),
      half_divergence_(Radians(lidar.divergence) / 2),
      max_range_(lidar.max_range),
      hits_(grid.rays.size(), Hit{.range = static_cast<float>(lidar.max_range)}) {}

void RayCaster::CastBody(const Body& body, const Vec3& position, const Rotation& rotation,
                         int32_t instance) {
  const Vec3 origin = sensor_rotation_.ApplyInverse(position - sensor_position_);
  const Vec3 x = sensor_rotation_.ApplyInverse(rotation({1, 0, 0}));
  const Vec3 y = sensor_rotation_.ApplyInverse(rotation({0, 1, 0}));
  const Vec3 z = Cross(x, y);
  const auto rotate = [&](const Vec3& v) { return x * v.x + y * v.y + z * v.z; };
  for (Solid solid : body.solids) {
    solid.center = origin + rotate(solid.center);
    for (Vec3& axis : solid.axes) axis = rotate(axis);
    CastSolid(solid, instance);
  }
}

void RayCaster::CastSolid(Solid solid, int32_t instance) {
  const auto compute_gap = [&](int axis, double half_size) {
    return std::max(0.0, std::abs(Dot(solid.center, solid.axes[axis])) - half_size);
  };
  const double distance =
      Length({compute_gap(0, solid.half_size.x), compute_gap(1, solid.half_size.y),
              compute_gap(2, solid.half_size.z)});
  if (distance >= max_range_) return;
  // A beam returns from a solid that covers only part of its footprint, but more weakly.
  const double margin = 0.6 * half_divergence_ * distance;
  const Vec3 size = solid.half_size;
  const double width =
      std::max(std::min(size.x, size.y), std::min(std::max(size.x, size.y), size.z));
  solid.material.reflectance *= width / (width + margin);
  solid.half_size = size + Vec3{margin, margin, margin};
  const auto min_range = static_cast<float>(std::max(1e-3, distance - 2 * margin));

  const AngularBounds bounds = ComputeAngularBounds(solid, min_range, grid_);
  if (bounds.first_row >= bounds.end_row) return;
  const SolidIntersector intersector(solid);
  const size_t row_count = grid_.row_min_z.size();
  // The azimuths of a solid behind the sensor wrap around.
  for (const double wrap : {0.0, -2 * kPi, 2 * kPi}) {
    const double first = (bounds.min_azimuth + wrap - grid_.min_azimuth) / grid_.column_width;
    const double last = (bounds.max_azimuth + wrap - grid_.min_azimuth) / grid_.column_width;
    if (last < 0) continue;
    const int end_column = std::min(grid_.column_count, static_cast<int>(last) + 1);
    for (int column = std::max(0, static_cast<int>(first)); column < end_column; ++column) {
      const uint32_t end = grid_.cell_starts[column * row_count + bounds.end_row];
      for (uint32_t i = grid_.cell_starts[column * row_count + bounds.first_row]; i < end; ++i) {
        if (hits_[i].range > min_range && intersector.Intersect(grid_.rays[i], random_, hits_[i]))
          hits_[i].instance = instance;
      }
    }
  }
}

void RayCaster::CastGround(const Ground& ground, float road_reflectance, int32_t instance) {
  constexpr float kMaxGradient = 0.25F;
  const Float3 origin = ToFloat3(sensor_position_);
  const std::array<Float3, 3> rows = {ToFloat3(sensor_rotation_.ApplyInverse({1, 0, 0})),
                                      ToFloat3(sensor_rotation_.ApplyInverse({0, 1, 0})),
                                      ToFloat3(sensor_rotation_.ApplyInverse({0, 0, 1}))};
  const float clearance = origin[2] - ground.GetBaseHeight(origin[0], origin[1]);
  for (size_t i = 0; i < hits_.size(); ++i) {
    const Float3 ray{grid_.rays[i].x, grid_.rays[i].y, grid_.rays[i].z};
    const Float3 direction{DotFloat3(rows[0], ray), DotFloat3(rows[1], ray),
                           DotFloat3(rows[2], ray)};
    if (direction[2] > kMaxGradient) continue;
    const auto get_surface = [&](float range) {
      return ground.GetSurface(origin[0] + range * direction[0], origin[1] + range * direction[1]);
    };
    // The base height is below a kerb, so the march continues past the nearest hit.
    const auto [base_range, descent] =
        MarchToGround(ground, origin, direction, clearance, 1.3F * hits_[i].range + 1);
    if (base_range == 0) continue;
    float range = std::max(0.5F * base_range, base_range - ground.kerb_height() / descent);
    if (range >= hits_[i].range) continue;
    float reflectance = std::sqrt(std::min(descent, 1.0F));
    if (const Surface surface = get_surface(range); surface == Surface::kGrass) {
      const float blade_height = ground.grass_height() * SampleUnitFloat(random_);
      range = std::max(0.7F * range, range - blade_height * SampleUnitFloat(random_) / descent);
      reflectance = 0.15F;
    } else if (surface == Surface::kPavement) {
      reflectance *= 1.6F * road_reflectance;
    } else if (get_surface(base_range) == Surface::kRoad) {
      range = base_range;
      reflectance *= road_reflectance;
    } else {  // The face of a kerb, found by bisection.
      float step = base_range - range;
      for (int iteration = 0; iteration < 7; ++iteration) {
        step /= 2;
        if (get_surface(range + step) == Surface::kRoad) range += step;
      }
      reflectance = 0.2F;
    }
    if (range < hits_[i].range) hits_[i] = {range, reflectance, instance};
  }
}

}  // namespace anyview::world
