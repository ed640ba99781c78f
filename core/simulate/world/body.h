#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/cloud/pose.h"
#include "core/cloud/vec3.h"
#include "core/simulate/world/sampler.h"

// Analytic geometry. Lengths are in metres.
namespace anyview::world {

class MeshBvh;

struct Material {
  double reflectance = 0.3;
  double gloss = 0;         // 0 is diffuse; 1 returns light only near normal incidence.
  double transmission = 0;  // The probability that a ray passes through the solid.
  double extinction = 0;    // Per metre. If positive, the solid is a scattering volume.
  // If positive, the solid is a row of bars with this period along its first axis, and rays pass
  // only through the gaps, which are the fraction `transmission` of each period.
  double bar_period = 0;
  // If positive, the solid is a spoked wheel about its second axis: `transmission` does not apply
  // to this outer fraction of its radius.
  double rim_fraction = 0;
};

inline constexpr Material kMatte{};
inline constexpr Material kRubber{.reflectance = 0.05};
inline constexpr Material kMetal{.reflectance = 0.3, .gloss = 0.4};
inline constexpr Material kRetroreflector{.reflectance = 3};

Material SampleGlass(Sampler& random);

// Returns the rotation that applies `first` and then `second`.
Quaternion ComposeRotations(const Quaternion& second, const Quaternion& first);

struct Interval {
  double min = 0;
  double max = 0;

  double size() const { return max - min; }
  double center() const { return (min + max) / 2; }
  // Linear interpolation from min at 0 to max at 1.
  double Interpolate(double fraction) const { return min + fraction * size(); }
};

// An axis-aligned box.
struct Block {
  Interval x, y, z;
};

// A convex solid. In its unit coordinates p it is the intersection of the cube [-1, 1]^3, the
// quadric dot(rounding, p * p) + taper * (p.z + 1) <= 1, and the half-spaces of `planes`.
struct Solid {
  // The half-space dot(normal, p) <= offset.
  struct Plane {
    std::array<float, 3> normal;
    float offset;
  };

  Vec3 center;
  Vec3 half_size;
  std::array<Vec3, 3> axes = {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};  // Orthonormal.
  Vec3 rounding;
  double taper = 0;
  Material material;
  std::array<Plane, 6> planes{};
  uint8_t plane_count = 0;
  const MeshBvh* mesh = nullptr;  // If set, its triangles replace the convex shape.

  // Removes the part beyond the plane through `point` with the outward `normal`, in body
  // coordinates. At most planes.size() calls are allowed.
  Solid& Clip(const Vec3& point, const Vec3& normal);
  // Rotates the solid about its own center.
  Solid& Rotate(double roll, double pitch, double yaw);
};

// Values of Solid::rounding.
inline constexpr Vec3 kEllipsoid{1, 1, 1};
inline constexpr Vec3 kCylinderX{0, 1, 1};
inline constexpr Vec3 kCylinderY{1, 0, 1};
inline constexpr Vec3 kCylinderZ{1, 1, 0};
inline constexpr Vec3 kRoundedBox{0.5, 0.5, 0.4};

// The solids of one instance. It stands on z = 0 near the origin and faces +x. A reference that an
// Add method returns is valid until the next addition.
struct Body {
  std::vector<Solid> solids;

  Solid& AddBlock(const Block& block, const Material& material = kMatte, const Vec3& rounding = {});
  Solid& AddCentered(const Vec3& center, const Vec3& half_size, const Material& material = kMatte,
                     const Vec3& rounding = {});
  // A vertical cylinder.
  Solid& AddPost(double x, double y, double radius, Interval z, const Material& material = kMatte);
  // A cylinder between two distinct points.
  Solid& AddRod(const Vec3& start, const Vec3& end, double radius,
                const Material& material = kMatte);
  // Four posts at the corners of `block`.
  void AddLegs(const Block& block, double radius);

  // Rotates the whole body about the origin.
  void Rotate(const Rotation& rotation);

  // Bounds the solids whose lowest point is below `max_bottom`.
  Bounds ComputeBounds(double max_bottom = kInfinity) const;
};

}  // namespace anyview::world
