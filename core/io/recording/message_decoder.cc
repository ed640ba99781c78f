#include "core/io/recording/message_decoder.h"

#include <algorithm>
#include <utility>

#include "core/base/status_macros.h"
#include "core/io/recording/decompression.h"
#include "core/io/recording/prefetch.h"

namespace anyview {
namespace {

// A message costs its size, but at least these amounts, which limits the threads and the length.
constexpr size_t kMaxQueuedCost = 24 << 20;
constexpr size_t kMinCloudCost = kMaxQueuedCost / 3;
constexpr size_t kMinMessageCost = kMaxQueuedCost / 1024;

// rosbag2 can compress each message. No CDR message starts with zstd's magic number.
absl::StatusOr<std::string_view> DecompressMessage(std::string_view bytes,
                                                   std::string_view encoding, ByteBuffer& storage) {
  if (encoding != "cdr" || !bytes.starts_with(kZstdMagic)) return bytes;
  RETURN_IF_ERROR(Decompress(Compression::kZstd, bytes, kMaxRecordBytes, storage));
  return storage.view();
}

absl::StatusOr<CloudMessage> DecodeCloudMessage(const Message& message, const std::string& encoding,
                                                const std::vector<std::string>& columns) {
  ByteBuffer storage;
  ASSIGN_OR_RETURN(const std::string_view bytes,
                   DecompressMessage(message.data, encoding, storage));
  return DecodePointCloud2(bytes, encoding, columns);
}

absl::StatusOr<std::vector<TransformMessage>> DecodePoseMessage(const Message& message,
                                                                const std::string& encoding,
                                                                MessageKind kind) {
  ByteBuffer storage;
  ASSIGN_OR_RETURN(const std::string_view bytes,
                   DecompressMessage(message.data, encoding, storage));
  return DecodeTransforms(bytes, encoding, kind);
}

}  // namespace

MessageDecoder::MessageDecoder(std::unique_ptr<MessageSource> source, std::vector<Topic> topics,
                               std::vector<std::string> columns)
    : source_(std::move(source)), topics_(std::move(topics)), columns_(std::move(columns)) {
  source_->SelectTopics(topics_);
  kinds_.reserve(topics_.size());
  for (const Topic& topic : topics_) kinds_.push_back(GetMessageKind(topic.type));
}

absl::StatusOr<std::optional<DecodedMessage>> MessageDecoder::ReadNext() {
  while (queued_cost_ < kMaxQueuedCost)
    queued_cost_ += queue_.emplace_back(StartNextMessage()).cost;
  QueuedMessage front = std::move(queue_.front());
  queue_.pop_front();
  queued_cost_ -= front.cost;
  return std::move(front.message);
}

MessageDecoder::QueuedMessage MessageDecoder::StartNextMessage() {
  const absl::StatusOr<std::optional<Message>> next = source_->ReadNext();
  if (!next.ok()) return {next.status(), kMinMessageCost};
  if (!next->has_value()) return {std::nullopt, kMaxQueuedCost};
  const Message& message = **next;
  const std::string& encoding = topics_[message.topic_index].encoding;
  DecodedMessage decoded{message.topic_index, static_cast<double>(message.log_time) / 1e9};
  if (const MessageKind kind = kinds_[message.topic_index]; kind != MessageKind::kPointCloud2) {
    decoded.transforms = DecodePoseMessage(message, encoding, kind);
    const size_t count = decoded.transforms.ok() ? decoded.transforms->size() : 0;
    return {std::move(decoded), std::max(count * sizeof(TransformMessage), kMinMessageCost)};
  }
  decoded.cloud = std::async(ChoosePrefetchPolicy(message.data.size()), DecodeCloudMessage, message,
                             encoding, columns_);
  return {std::move(decoded), std::max(message.data.size(), kMinCloudCost)};
}

}  // namespace anyview
