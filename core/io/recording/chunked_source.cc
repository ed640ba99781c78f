#include "core/io/recording/chunked_source.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/base/errors.h"
#include "core/base/status_macros.h"

namespace anyview {
namespace {

// Chunks whose time ranges overlap are merged by log time, up to this total size.
constexpr size_t kMaxMergeBytes = 128 << 20;

class ChunkedSource final : public MessageSource {
 public:
  ChunkedSource(std::unique_ptr<InputFile> file, const ContainerFormat& format)
      : file_(std::move(file)), format_(format), end_status_(format.scan_file(*file_, index_)) {
    // The index of the last chunk may be incomplete.
    if (!end_status_.ok() && !index_.chunks.empty()) index_.chunks.back().channels.clear();
    IndexChunks();
    FindDefinitions();
    ListTopics();
  }

  std::string_view format() const override { return format_.name; }
  const std::vector<Topic>& topics() const override { return topics_; }

  void SelectTopics(std::span<const Topic> selection) override {
    for (const auto& [id, channel] : index_.channels) {
      if (const auto topic_index = FindTopic(selection, channel.topic))
        topic_indices_[id] = *topic_index;
    }
    const auto is_selected = [&](const ChannelCount& count) {
      return topic_indices_.contains(count.channel_id);
    };
    std::vector<FileChunk*> chunks = ListChunks([&](const FileChunk& chunk) {
      return chunk.is_corrupt || std::ranges::any_of(chunk.channels, is_selected);
    });
    std::ranges::stable_sort(chunks, {}, &FileChunk::start_time);
    loader_.emplace(*file_, std::move(chunks));
  }

  absl::StatusOr<std::optional<Message>> ReadNext() override {
    while (const FileChunk* chunk = loader_->next_chunk()) {
      if (!open_chunks_.empty() &&
          (open_bytes_ > kMaxMergeBytes || chunk->start_time >= open_chunks_.begin()->first.first))
        break;
      if (const absl::Status status = OpenNextChunk(); !status.ok())
        return AnnotateStatus(fmt::format("the chunk at byte {}", chunk->offset), status);
    }
    if (open_chunks_.empty()) {
      RETURN_IF_ERROR(std::exchange(end_status_, absl::OkStatus()));
      return std::nullopt;
    }
    auto node = open_chunks_.extract(open_chunks_.begin());
    std::vector<ChunkMessage>& messages = node.mapped().messages;
    const ChunkMessage message = messages.back();
    const SharedBytes bytes = node.mapped().bytes;
    messages.pop_back();
    if (messages.empty()) {
      open_bytes_ -= bytes.view.size();
    } else {
      node.key().first = messages.back().log_time;
      open_chunks_.insert(std::move(node));
    }
    return Message{topic_indices_.at(message.channel_id), message.log_time, message.data,
                   bytes.owner};
  }

 private:
  struct ParsedChunk {
    SharedBytes bytes;
    std::vector<ChunkMessage> messages;
  };

  std::vector<FileChunk*> ListChunks(const auto& predicate) {
    std::vector<FileChunk*> chunks;
    for (FileChunk& chunk : index_.chunks) {
      if (predicate(chunk)) chunks.push_back(&chunk);
    }
    return chunks;
  }

  // After an error, `parsed` has the messages before it.
  absl::Status ParseNextChunk(ChunkLoader& loader, ParsedChunk& parsed) {
    const bool is_truncated = loader.next_chunk()->is_truncated;
    ASSIGN_OR_RETURN(parsed.bytes, loader.LoadNext());
    const absl::Status status = format_.parse_chunk(parsed.bytes.view, index_, parsed.messages);
    return is_truncated ? absl::OkStatus() : status;
  }

  // Counts the messages of the chunks that have no index.
  void IndexChunks() {
    ChunkLoader loader(*file_,
                       ListChunks([](const FileChunk& chunk) { return chunk.channels.empty(); }));
    uint64_t previous_start_time = 0;
    while (FileChunk* chunk = loader.next_chunk()) {
      ParsedChunk parsed;
      chunk->is_corrupt = !ParseNextChunk(loader, parsed).ok();
      chunk->start_time = parsed.messages.empty() ? previous_start_time : UINT64_MAX;
      for (const ChunkMessage& message : parsed.messages) {
        chunk->CountMessage(message.channel_id);
        chunk->start_time = std::min(chunk->start_time, message.log_time);
      }
      previous_start_time = chunk->start_time;
    }
  }

  bool IsDefined(uint32_t channel_id) const {
    const auto found = index_.channels.find(channel_id);
    return found != index_.channels.end() &&
           (found->second.schema_id == 0 || index_.schema_names.contains(found->second.schema_id));
  }

  // Without a summary, the channels are defined only inside chunks.
  void FindDefinitions() {
    std::set<uint32_t> undefined_ids;
    for (const FileChunk& chunk : index_.chunks) {
      for (const ChannelCount& count : chunk.channels) {
        if (!IsDefined(count.channel_id)) undefined_ids.insert(count.channel_id);
      }
    }
    if (undefined_ids.empty()) return;
    ChunkLoader loader(*file_, ListChunks([](const FileChunk&) { return true; }));
    for (const uint32_t id : undefined_ids) {
      while (!IsDefined(id) && loader.next_chunk() != nullptr) {
        ParsedChunk parsed;
        FileChunk& chunk = *loader.next_chunk();
        chunk.is_corrupt = !ParseNextChunk(loader, parsed).ok();
      }
      if (!IsDefined(id))
        end_status_.Update(InvalidArgumentError("channel {} has messages but no definition", id));
    }
  }

  void ListTopics() {
    for (const FileChunk& chunk : index_.chunks) {
      for (const auto& [id, message_count] : chunk.channels) {
        if (IsDefined(id)) index_.channels[id].topic.message_count += message_count;
      }
    }
    for (auto& [id, channel] : index_.channels) {
      if (channel.schema_id != 0) channel.topic.type = index_.schema_names[channel.schema_id];
      topics_.push_back(channel.topic);
    }
    topics_ = MergeTopics(std::move(topics_));
  }

  absl::Status OpenNextChunk() {
    const uint64_t offset = loader_->next_chunk()->offset;
    ParsedChunk parsed;
    absl::Status status = ParseNextChunk(*loader_, parsed);
    std::vector<ChunkMessage>& messages = parsed.messages;
    std::erase_if(messages, [&](const ChunkMessage& message) {
      return !topic_indices_.contains(message.channel_id);
    });
    if (messages.empty()) return status;
    std::ranges::stable_sort(messages, {}, &ChunkMessage::log_time);
    std::ranges::reverse(messages);
    open_bytes_ += parsed.bytes.view.size();
    const std::pair key(messages.back().log_time, offset);
    open_chunks_.emplace(key, std::move(parsed));
    return status;
  }

  std::unique_ptr<InputFile> file_;
  ContainerFormat format_;
  ContainerIndex index_;
  absl::Status end_status_;  // Returned after the last message.
  std::vector<Topic> topics_;
  std::map<uint32_t, size_t> topic_indices_;  // By the id of each selected channel.
  std::optional<ChunkLoader> loader_;
  // By the log time of the next message, which is the last element, and then by file offset.
  std::map<std::pair<uint64_t, uint64_t>, ParsedChunk> open_chunks_;
  size_t open_bytes_ = 0;
};

}  // namespace

std::unique_ptr<MessageSource> OpenChunkedSource(std::unique_ptr<InputFile> file,
                                                 const ContainerFormat& format) {
  return std::make_unique<ChunkedSource>(std::move(file), format);
}

}  // namespace anyview
