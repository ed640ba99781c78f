#include "core/cloud/pose.h"

#include <Eigen/Geometry>
#include <cmath>

#include "core/base/errors.h"

namespace anyview {
namespace {
Eigen::Quaterniond ToEigen(const Quaternion& q) { return {q.w, q.x, q.y, q.z}; }
}  // namespace

Quaternion MakeQuaternionFromRollPitchYaw(double roll, double pitch, double yaw) {
  const Eigen::Quaterniond q = Eigen::AngleAxisd(yaw, Eigen::Vector3d::UnitZ()) *
                               Eigen::AngleAxisd(pitch, Eigen::Vector3d::UnitY()) *
                               Eigen::AngleAxisd(roll, Eigen::Vector3d::UnitX());
  return {q.x(), q.y(), q.z(), q.w()};
}

Rotation::Rotation(const Quaternion& q) {
  const Eigen::Matrix3d matrix = ToEigen(q).normalized().toRotationMatrix();
  for (int row = 0; row < 3; ++row) rows_[row] = {matrix(row, 0), matrix(row, 1), matrix(row, 2)};
}

absl::Status Validate(const Pose& pose) {
  if (const Vec3& p = pose.position; !IsFinite(p)) {
    return MakeError(reason::kBadPose, "pose.position ({}, {}, {}) is not finite", p.x, p.y, p.z);
  }
  if (const double norm = ToEigen(pose.orientation).norm(); !(std::abs(norm - 1) <= 0.01)) {
    return MakeError(reason::kBadPose,
                     "pose.orientation must be a unit quaternion, got norm {:.3g}", norm);
  }
  return absl::OkStatus();
}

}  // namespace anyview
