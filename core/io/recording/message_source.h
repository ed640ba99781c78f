#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace anyview {

// Of one message or chunk, before and after decompression.
inline constexpr size_t kMaxRecordBytes = size_t{1} << 30;
inline constexpr size_t kMaxTopicCount = 1 << 16;
inline constexpr size_t kMaxRosNameLength = 1024;  // Of a topic, a type or a frame, in bytes.

struct Topic {
  std::string name;
  std::string type;      // As recorded: "sensor_msgs/msg/PointCloud2" or "sensor_msgs/PointCloud2".
  std::string encoding;  // "cdr", "ros1", or another that cannot be decoded.
  uint64_t message_count = 0;
};

// Returns TOO_LARGE if a name is too long, or if `topic_count` topics leave no room for another.
absl::Status CheckTopicLimits(const Topic& topic, size_t topic_count);

// Sorts `topics` by name, and merges those that differ only in their message counts.
std::vector<Topic> MergeTopics(std::vector<Topic> topics);

// Returns the index of the element with the name, type and encoding of `topic`.
std::optional<size_t> FindTopic(std::span<const Topic> topics, const Topic& topic);

struct Message {
  size_t topic_index = 0;  // Into the argument of SelectTopics.
  uint64_t log_time = 0;   // When it was recorded, in nanoseconds.
  std::string_view data;
  std::shared_ptr<const void> owner;  // Of `data`.
};

// The serialized messages of a container. Accepts untrusted files. Not thread-safe.
class MessageSource {
 public:
  virtual ~MessageSource() = default;

  // "mcap", "sqlite3", "ros1-bag" or "bag-directory".
  virtual std::string_view format() const = 0;
  virtual const std::vector<Topic>& topics() const = 0;

  // Must be called once, before ReadNext.
  virtual void SelectTopics(std::span<const Topic> selection) = 0;

  // Returns the next message of a selected topic by log time, or nullopt after the last. After an
  // error the next call continues. A truncated file gives its whole messages, and then an error.
  virtual absl::StatusOr<std::optional<Message>> ReadNext() = 0;
};

// Returns the TRUNCATED_RECORDING error. `evidence` says what is missing.
absl::Status MakeTruncationError(std::string_view evidence);

}  // namespace anyview
