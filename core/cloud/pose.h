#pragma once

#include <absl/status/status.h>

#include <array>

#include "core/cloud/vec3.h"

namespace anyview {

// Storage for an orientation. The arithmetic is done with Eigen, which no installed header
// includes.
struct Quaternion {
  double x = 0;
  double y = 0;
  double z = 0;
  double w = 1;

  bool operator==(const Quaternion&) const = default;
};

// Extrinsic rotations about x, y and z, in that order and in radians, as in ROS.
Quaternion MakeQuaternionFromRollPitchYaw(double roll, double pitch, double yaw);

// A rotation matrix that applies to Vec3.
class Rotation {
 public:
  // `q` must not be zero; it is normalized.
  explicit Rotation(const Quaternion& q);

  Vec3 operator()(const Vec3& p) const {
    return {Dot(rows_[0], p), Dot(rows_[1], p), Dot(rows_[2], p)};
  }
  Vec3 ApplyInverse(const Vec3& p) const {
    return rows_[0] * p.x + rows_[1] * p.y + rows_[2] * p.z;
  }

 private:
  std::array<Vec3, 3> rows_;
};

// Sensor to world: world = rotation(point) + position.
struct Pose {
  Vec3 position;
  Quaternion orientation;

  bool operator==(const Pose&) const = default;
};

// Returns BAD_POSE for a non-finite position, or a quaternion whose norm is not within 1% of 1.
absl::Status Validate(const Pose& pose);

}  // namespace anyview
