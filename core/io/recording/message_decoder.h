#pragma once

#include <absl/status/statusor.h>

#include <deque>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/io/recording/message_source.h"
#include "core/io/recording/ros_messages.h"

namespace anyview {

struct DecodedMessage {
  size_t topic_index = 0;
  double log_time = 0;  // In seconds.
  // Valid for a PointCloud2 topic. It may still be running on another thread.
  std::future<absl::StatusOr<CloudMessage>> cloud;
  // For any other topic.
  absl::StatusOr<std::vector<TransformMessage>> transforms = std::vector<TransformMessage>();
};

// Decodes the messages of cloud, tf and odometry topics, a few clouds ahead of the caller.
class MessageDecoder {
 public:
  // Selects `topics` in `source`. `columns` is passed to DecodePointCloud2.
  MessageDecoder(std::unique_ptr<MessageSource> source, std::vector<Topic> topics,
                 std::vector<std::string> columns);

  // As MessageSource::ReadNext, whose errors it returns.
  absl::StatusOr<std::optional<DecodedMessage>> ReadNext();

 private:
  struct QueuedMessage {
    absl::StatusOr<std::optional<DecodedMessage>> message;
    size_t cost = 0;
  };

  QueuedMessage StartNextMessage();

  std::unique_ptr<MessageSource> source_;
  std::vector<Topic> topics_;
  std::vector<MessageKind> kinds_;  // Of `topics_`.
  std::vector<std::string> columns_;
  size_t queued_cost_ = 0;
  std::deque<QueuedMessage> queue_;
};

}  // namespace anyview
