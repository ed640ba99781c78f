#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/cloud/point_cloud.h"

// Decoders of untrusted ROS messages. `encoding` is "ros1" or "cdr". The layouts are the same in
// every ROS release, so the definitions in a recording are not read.
namespace anyview {

enum class MessageKind : uint8_t {
  kOther,
  kPointCloud2,
  kTransforms,   // tf2_msgs/TFMessage, or tf/tfMessage.
  kOdometry,     // nav_msgs/Odometry.
  kStampedPose,  // geometry_msgs/PoseStamped, or PoseWithCovarianceStamped.
};

// Accepts the type names of ROS 1 and ROS 2.
MessageKind GetMessageKind(std::string_view type);

// Removes the leading slash that ROS 1 allows in the name of a frame or a topic.
std::string_view NormalizeRosName(std::string_view name);

struct RosHeader {
  double stamp = 0;  // In seconds.
  std::string frame;
};

struct CloudMessage {
  RosHeader header;
  PointCloud cloud;
};

// `columns` is ReadOptions::columns, for fields that are not named x, y and z.
absl::StatusOr<CloudMessage> DecodePointCloud2(std::string_view bytes, std::string_view encoding,
                                               std::span<const std::string> columns = {});

struct TransformMessage {
  RosHeader header;
  std::string child_frame;  // Empty for kStampedPose.
  Pose pose;                // From the child frame to header.frame. Not validated.
};

// `kind` must be kTransforms, kOdometry or kStampedPose. The last two give one element.
absl::StatusOr<std::vector<TransformMessage>> DecodeTransforms(std::string_view bytes,
                                                               std::string_view encoding,
                                                               MessageKind kind);

}  // namespace anyview
