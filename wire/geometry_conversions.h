#pragma once

#include "anyview/v1/geometry.pb.h"
#include "core/cloud/pose.h"

namespace anyview {

inline Vec3 FromMessage(const v1::Vector3& message) {
  return {message.x(), message.y(), message.z()};
}

inline void ToMessage(const Vec3& vector, v1::Vector3& message) {
  message.set_x(vector.x);
  message.set_y(vector.y);
  message.set_z(vector.z);
}

inline Pose FromMessage(const v1::Pose& message) {
  const v1::Quaternion& q = message.orientation();
  return {FromMessage(message.position()),
          message.has_orientation() ? Quaternion{q.x(), q.y(), q.z(), q.w()} : Quaternion{}};
}

inline void ToMessage(const Pose& pose, v1::Pose& message) {
  ToMessage(pose.position, *message.mutable_position());
  v1::Quaternion& orientation = *message.mutable_orientation();
  orientation.set_x(pose.orientation.x);
  orientation.set_y(pose.orientation.y);
  orientation.set_z(pose.orientation.z);
  orientation.set_w(pose.orientation.w);
}

}  // namespace anyview
