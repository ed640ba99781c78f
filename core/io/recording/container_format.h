#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/recording/chunk_loader.h"
#include "core/io/recording/message_source.h"

// What MCAP and ROS 1 bags have in common: chunks of records, each followed by its index.
namespace anyview {

// An MCAP channel, or a ROS 1 connection.
struct ContainerChannel {
  Topic topic;
  uint32_t schema_id = 0;  // If not 0, the schema's name is the topic's type.
};

struct ContainerIndex {
  // These fail past a limit. The first definition of an id takes precedence.
  absl::Status AddChannel(uint32_t id, const ContainerChannel& channel);
  absl::Status AddSchema(uint16_t id, std::string_view name);
  absl::Status AddChunk(FileChunk chunk);

  std::map<uint32_t, ContainerChannel> channels;
  std::map<uint32_t, std::string> schema_names;
  std::vector<FileChunk> chunks;  // In file order.
};

struct ChunkMessage {
  uint32_t channel_id = 0;
  uint64_t log_time = 0;
  std::string_view data;
};

// After an error, the outputs of both functions describe the records before it.
struct ContainerFormat {
  std::string_view name;
  std::string_view magic;
  // Visits the top-level records, and reads only the headers of chunks. It does not follow the
  // offsets in the file's summary, so indexed, unindexed and truncated files take the same path.
  absl::Status (*scan_file)(InputFile& file, ContainerIndex& index);
  // Appends the chunk's messages, and adds its channels and schemas to `index`.
  absl::Status (*parse_chunk)(std::string_view bytes, ContainerIndex& index,
                              std::vector<ChunkMessage>& messages);
};

ContainerFormat GetMcapFormat();
ContainerFormat GetRos1BagFormat();

}  // namespace anyview
