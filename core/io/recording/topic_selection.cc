#include "core/io/recording/topic_selection.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "core/io/recording/reasons.h"
#include "core/io/text.h"

namespace anyview {
namespace {

struct LidarMessageType {
  std::string_view keyword;  // A part of the type's name, in lower case.
  std::string_view advice;
};

// In order of precedence.
constexpr auto kUnsupportedLidarTypes = std::to_array<LidarMessageType>({
    {"velodynescan", "raw Velodyne packets: replay them through velodyne_pointcloud"},
    {"velodynepacket", "raw Velodyne packets: replay them through velodyne_pointcloud"},
    {"packetmsg", "raw Ouster packets: replay them through ouster_ros"},
    {"pandar", "raw Hesai packets: replay them through HesaiLidar_ROS_2.0 or Nebula"},
    {"udpframe", "raw Hesai packets: replay them through HesaiLidar_ROS_2.0"},
    {"rslidar", "raw RoboSense packets: replay them through rslidar_sdk"},
    {"robosense", "raw RoboSense packets: replay them through rslidar_sdk or Nebula"},
    {"livox", "Livox's own format: run livox_ros_driver2 with xfer_format 0"},
    {"compressedpointcloud", "compressed clouds: replay them through point_cloud_transport"},
    {"packet", "raw packets: replay them through the sensor's ROS driver"},
    {"pointcloud", "another type of cloud: convert it"},
});

absl::Status MakeNoCloudTopicError(std::span<const Topic> topics) {
  for (const auto& [keyword, advice] : kUnsupportedLidarTypes) {
    for (const Topic& topic : topics) {
      if (topic.message_count == 0 || ToLower(topic.type).find(keyword) == std::string::npos)
        continue;
      return InvalidArgumentError(
          "no topic has PointCloud2 messages, but {} ({}) has {}, and record the PointCloud2 topic",
          topic.name, topic.type, advice);
    }
  }
  return InvalidArgumentError("no topic has PointCloud2 messages; the topics are: {}",
                              FormatTopicList(topics));
}

}  // namespace

std::vector<Topic> FilterTopics(std::span<const Topic> topics,
                                std::initializer_list<MessageKind> kinds) {
  std::vector<Topic> filtered;
  std::ranges::copy_if(topics, std::back_inserter(filtered), [&](const Topic& topic) {
    return topic.message_count > 0 && std::ranges::count(kinds, GetMessageKind(topic.type)) > 0;
  });
  return filtered;
}

absl::StatusOr<Topic> FindNamedTopic(std::span<const Topic> candidates, std::string_view name,
                                     std::string_view type) {
  for (const Topic& topic : candidates) {
    if (NormalizeRosName(topic.name) == NormalizeRosName(name)) return topic;
  }
  return InvalidArgumentError("topic {} has no {} messages; the topics that do are: {}", name, type,
                              FormatTopicList(candidates));
}

absl::StatusOr<Topic> SelectCloudTopic(std::span<const Topic> topics, std::string_view name) {
  const std::vector<Topic> candidates = FilterTopics(topics, {MessageKind::kPointCloud2});
  if (candidates.empty()) return MakeNoCloudTopicError(topics);
  if (!name.empty()) return FindNamedTopic(candidates, name, "PointCloud2");
  if (candidates.size() == 1) return candidates.front();
  return MakeError(reason::kAmbiguousTopic, "there are {} PointCloud2 topics: {}",
                   candidates.size(), FormatTopicList(candidates));
}

std::vector<Topic> SelectTransformTopics(std::span<const Topic> topics,
                                         std::string_view cloud_topic) {
  std::vector<Topic> all = FilterTopics(topics, {MessageKind::kTransforms});
  std::vector<Topic> enclosing = all;
  std::erase_if(enclosing, [&](const Topic& topic) {
    const std::string_view name = NormalizeRosName(topic.name);
    return !NormalizeRosName(cloud_topic).starts_with(name.substr(0, name.rfind('/') + 1));
  });
  return enclosing.empty() ? all : enclosing;
}

std::string FormatNameList(std::span<const std::string> names) {
  constexpr size_t kMaxNameCount = 32;
  if (names.empty()) return "none";
  return fmt::format("{}{}", fmt::join(names.first(std::min(names.size(), kMaxNameCount)), ", "),
                     names.size() > kMaxNameCount ? ", ..." : "");
}

std::string FormatTopicList(std::span<const Topic> topics) {
  std::vector<std::string> names;
  std::ranges::transform(topics, std::back_inserter(names), &Topic::name);
  return FormatNameList(names);
}

}  // namespace anyview
