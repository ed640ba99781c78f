#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace anyview {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;

  bool operator==(const Vec3&) const = default;
};

inline Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(const Vec3& a, double k) { return {a.x * k, a.y * k, a.z * k}; }
inline double Dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double Length(const Vec3& a) { return std::sqrt(Dot(a, a)); }
inline Vec3 Cross(const Vec3& a, const Vec3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline bool IsFinite(const Vec3& a) {
  return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z);
}

constexpr double Radians(double degrees) { return degrees * std::numbers::pi / 180; }
constexpr double Degrees(double radians) { return radians * 180 / std::numbers::pi; }

// An axis-aligned bounding box, initially empty.
struct Bounds {
  Vec3 min{kInfinity, kInfinity, kInfinity};
  Vec3 max{-kInfinity, -kInfinity, -kInfinity};

  void Include(const Vec3& p) {
    min = {std::min(min.x, p.x), std::min(min.y, p.y), std::min(min.z, p.z)};
    max = {std::max(max.x, p.x), std::max(max.y, p.y), std::max(max.z, p.z)};
  }
  bool empty() const { return min.x > max.x; }
  Vec3 size() const { return max - min; }
  // The Euclidean distance from `p` to the box, which is 0 inside it.
  double ComputeDistance(const Vec3& p) const {
    return Length({std::max({min.x - p.x, p.x - max.x, 0.0}),
                   std::max({min.y - p.y, p.y - max.y, 0.0}),
                   std::max({min.z - p.z, p.z - max.z, 0.0})});
  }
  Vec3 centre() const { return (min + max) * 0.5; }
};

}  // namespace anyview
