#include "core/io/recording/container_format.h"

#include "core/base/errors.h"
#include "core/base/status_macros.h"

namespace anyview {

absl::Status ContainerIndex::AddChannel(uint32_t id, const ContainerChannel& channel) {
  RETURN_IF_ERROR(CheckTopicLimits(channel.topic, channels.size()));
  channels.try_emplace(id, channel);
  return absl::OkStatus();
}

absl::Status ContainerIndex::AddSchema(uint16_t id, std::string_view name) {
  RETURN_IF_ERROR(CheckTopicLimits({.type = std::string(name)}, schema_names.size()));
  schema_names.try_emplace(id, name);
  return absl::OkStatus();
}

absl::Status ContainerIndex::AddChunk(FileChunk chunk) {
  constexpr size_t kMaxChunkCount = 1 << 22;
  if (chunks.size() == kMaxChunkCount)
    return MakeError(reason::kTooLarge, "the file has more than {} chunks", kMaxChunkCount);
  chunks.push_back(std::move(chunk));
  return absl::OkStatus();
}

}  // namespace anyview
