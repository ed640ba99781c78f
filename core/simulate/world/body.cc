#include "core/simulate/world/body.h"

#include <Eigen/Geometry>

namespace anyview::world {
namespace {

// The support function of a solid about its center: exact for boxes, cylinders and ellipsoids, and
// an upper bound otherwise.
double ComputeSupport(const Solid& solid, const Vec3& direction) {
  double linear = 0;
  double squared = 0;
  const auto accumulate = [&](const Vec3& axis, double half_size, double rounding) {
    const double projection = std::abs(Dot(axis, direction)) * half_size;
    if (rounding >= 1) {
      squared += projection * projection;
    } else {
      linear += projection;
    }
  };
  accumulate(solid.axes[0], solid.half_size.x, solid.rounding.x);
  accumulate(solid.axes[1], solid.half_size.y, solid.rounding.y);
  accumulate(solid.axes[2], solid.half_size.z, solid.rounding.z);
  return linear + std::sqrt(squared);
}

}  // namespace

Material SampleGlass(Sampler& random) {
  return {.reflectance = random.SampleLogUniform(0.01, 0.2),
          .gloss = 0.95,
          .transmission = random(0.25, 0.95)};
}

Quaternion ComposeRotations(const Quaternion& second, const Quaternion& first) {
  const Eigen::Quaterniond product = Eigen::Quaterniond(second.w, second.x, second.y, second.z) *
                                     Eigen::Quaterniond(first.w, first.x, first.y, first.z);
  return {product.x(), product.y(), product.z(), product.w()};
}

Solid& Solid::Clip(const Vec3& point, const Vec3& normal) {
  planes.at(plane_count++) = {{static_cast<float>(Dot(normal, axes[0]) * half_size.x),
                               static_cast<float>(Dot(normal, axes[1]) * half_size.y),
                               static_cast<float>(Dot(normal, axes[2]) * half_size.z)},
                              static_cast<float>(Dot(normal, point - center))};
  return *this;
}

Solid& Solid::Rotate(double roll, double pitch, double yaw) {
  const Rotation rotation(MakeQuaternionFromRollPitchYaw(roll, pitch, yaw));
  for (Vec3& axis : axes) axis = rotation(axis);
  return *this;
}

Solid& Body::AddCentered(const Vec3& center, const Vec3& half_size, const Material& material,
                         const Vec3& rounding) {
  constexpr double kMinHalfSize = 1e-3;
  if (solids.empty()) solids.reserve(8);
  return solids.emplace_back(Solid{.center = center,
                                   .half_size = {std::max(std::abs(half_size.x), kMinHalfSize),
                                                 std::max(std::abs(half_size.y), kMinHalfSize),
                                                 std::max(std::abs(half_size.z), kMinHalfSize)},
                                   .rounding = rounding,
                                   .material = material});
}

Solid& Body::AddBlock(const Block& block, const Material& material, const Vec3& rounding) {
  return AddCentered({block.x.center(), block.y.center(), block.z.center()},
                     Vec3{block.x.size(), block.y.size(), block.z.size()} * 0.5, material,
                     rounding);
}

Solid& Body::AddPost(double x, double y, double radius, Interval z, const Material& material) {
  return AddCentered({x, y, z.center()}, {radius, radius, z.size() / 2}, material, kCylinderZ);
}

Solid& Body::AddRod(const Vec3& start, const Vec3& end, double radius, const Material& material) {
  const double length = Length(end - start);
  Solid& rod = AddCentered((start + end) * 0.5, {radius, radius, length / 2}, material, kCylinderZ);
  const Vec3 along = (end - start) * (1 / length);
  const Vec3 across = Cross(std::abs(along.y) < 0.9 ? Vec3{0, 1, 0} : Vec3{1, 0, 0}, along);
  rod.axes[0] = across * (1 / Length(across));
  rod.axes[1] = Cross(along, rod.axes[0]);
  rod.axes[2] = along;
  return rod;
}

void Body::AddLegs(const Block& block, double radius) {
  for (const double x : {block.x.min, block.x.max}) {
    for (const double y : {block.y.min, block.y.max}) AddPost(x, y, radius, block.z);
  }
}

void Body::Rotate(const Rotation& rotation) {
  for (Solid& solid : solids) {
    solid.center = rotation(solid.center);
    for (Vec3& axis : solid.axes) axis = rotation(axis);
  }
}

Bounds Body::ComputeBounds(double max_bottom) const {
  Bounds bounds;
  for (const Solid& solid : solids) {
    const Vec3 support{ComputeSupport(solid, {1, 0, 0}), ComputeSupport(solid, {0, 1, 0}),
                       ComputeSupport(solid, {0, 0, 1})};
    if (solid.center.z - support.z >= max_bottom) continue;
    bounds.Include(solid.center - support);
    bounds.Include(solid.center + support);
  }
  return bounds;
}

}  // namespace anyview::world
