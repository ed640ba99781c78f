#include "core/io/recording/message_source.h"

#include <algorithm>
#include <tuple>

#include "core/io/recording/reasons.h"

namespace anyview {
namespace {

auto GetTopicKey(const Topic& topic) { return std::tie(topic.name, topic.type, topic.encoding); }

}  // namespace

absl::Status CheckTopicLimits(const Topic& topic, size_t topic_count) {
  if (topic_count >= kMaxTopicCount)
    return MakeError(reason::kTooLarge, "there are more than {} topics", kMaxTopicCount);
  const size_t length = std::max({topic.name.size(), topic.type.size(), topic.encoding.size()});
  if (length <= kMaxRosNameLength) return absl::OkStatus();
  return MakeError(reason::kTooLarge, "a topic's name, type or encoding has {} bytes, over {}",
                   length, kMaxRosNameLength);
}

std::vector<Topic> MergeTopics(std::vector<Topic> topics) {
  std::ranges::sort(topics, {}, GetTopicKey);
  std::vector<Topic> merged;
  for (Topic& topic : topics) {
    if (!merged.empty() && GetTopicKey(merged.back()) == GetTopicKey(topic)) {
      merged.back().message_count += topic.message_count;
    } else {
      merged.push_back(std::move(topic));
    }
  }
  return merged;
}

std::optional<size_t> FindTopic(std::span<const Topic> topics, const Topic& topic) {
  const auto found = std::ranges::find(topics, GetTopicKey(topic), GetTopicKey);
  if (found == topics.end()) return std::nullopt;
  return found - topics.begin();
}

absl::Status MakeTruncationError(std::string_view evidence) {
  return MakeError(reason::kTruncatedRecording,
                   "the recording is truncated, as by a power loss: {}; the whole messages before "
                   "the cut were read",
                   evidence);
}

}  // namespace anyview
