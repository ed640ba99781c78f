#pragma once

#include <absl/status/statusor.h>

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/recording/message_source.h"
#include "core/io/recording/ros_messages.h"

namespace anyview {

// Returns the topics that have messages of one of `kinds`.
std::vector<Topic> FilterTopics(std::span<const Topic> topics,
                                std::initializer_list<MessageKind> kinds);

// Returns the candidate called `name`. The error lists the candidates, as topics of `type`.
absl::StatusOr<Topic> FindNamedTopic(std::span<const Topic> candidates, std::string_view name,
                                     std::string_view type);

// Returns the PointCloud2 topic called `name`, or the only one if `name` is empty. If there is
// none, the error says how to convert the lidar data that the recording has.
absl::StatusOr<Topic> SelectCloudTopic(std::span<const Topic> topics, std::string_view name);

// Returns the tf topics in the namespaces that enclose `cloud_topic`, or all if there is none.
// Robots in different namespaces often have the same frame names.
std::vector<Topic> SelectTransformTopics(std::span<const Topic> topics,
                                         std::string_view cloud_topic);

// Joins the first few names with commas, for a message. Returns "none" for an empty list.
std::string FormatNameList(std::span<const std::string> names);
std::string FormatTopicList(std::span<const Topic> topics);

}  // namespace anyview
