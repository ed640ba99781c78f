// MCAP, major version 0: https://mcap.dev/spec

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/recording/byte_cursor.h"
#include "core/io/recording/container_format.h"

namespace anyview {
namespace {

enum class McapOpcode : uint8_t {
  kInvalid = 0,
  kFooter = 2,
  kSchema = 3,
  kChannel = 4,
  kMessage = 5,
  kChunk = 6,
  kMessageIndex = 7,
};

constexpr std::string_view kMcapMagic = "\x89MCAP0\r\n";
constexpr size_t kMcapPrefixBytes = 9;  // The opcode and the length.
// Covers the fields that the scan reads from any record.
constexpr size_t kMcapPeekBytes = 2 * kMaxRosNameLength + 64;

struct McapRecord {
  McapOpcode opcode;
  uint64_t offset;           // Of the content, in the file.
  uint64_t size;             // Of the content, as declared.
  std::string_view content;  // A prefix of the content.
};

// Ignores records other than schemas and channels.
absl::Status ParseMcapDefinition(McapOpcode opcode, std::string_view content,
                                 ContainerIndex& index) {
  if (opcode != McapOpcode::kSchema && opcode != McapOpcode::kChannel) return absl::OkStatus();
  ByteCursor cursor(content);
  const auto id = cursor.ReadNumber<uint16_t>();
  if (opcode == McapOpcode::kSchema) {
    const std::string_view name = cursor.ReadSizedBytes();
    if (!cursor.ok()) return InvalidArgumentError("schema {} is malformed", id);
    return index.AddSchema(id, name);
  }
  ContainerChannel channel{.schema_id = cursor.ReadNumber<uint16_t>()};
  channel.topic.name = cursor.ReadSizedBytes();
  channel.topic.encoding = cursor.ReadSizedBytes();
  if (!cursor.ok()) return InvalidArgumentError("channel {} is malformed", id);
  return index.AddChannel(id, channel);
}

absl::StatusOr<ChunkMessage> ParseMcapMessage(std::string_view content) {
  ByteCursor cursor(content);
  ChunkMessage message{.channel_id = cursor.ReadNumber<uint16_t>()};
  cursor.ReadNumber<uint32_t>();  // sequence
  message.log_time = cursor.ReadNumber<uint64_t>();
  cursor.ReadNumber<uint64_t>();  // publish_time
  if (!cursor.ok())
    return InvalidArgumentError("a message record of {} bytes has no header", content.size());
  message.data = content.substr(cursor.offset());
  return message;
}

absl::Status AddMcapChunk(const McapRecord& record, uint64_t file_size, ContainerIndex& index) {
  ByteCursor cursor(record.content);
  FileChunk chunk{.start_time = cursor.ReadNumber<uint64_t>()};
  cursor.ReadNumber<uint64_t>();  // message_end_time
  chunk.size = cursor.ReadNumber<uint64_t>();
  chunk.crc = cursor.ReadNumber<uint32_t>();
  const std::string_view compression = cursor.ReadSizedBytes();
  const auto stored_size = cursor.ReadNumber<uint64_t>();
  if (!cursor.ok() || stored_size > record.size - cursor.offset())
    return InvalidArgumentError("the chunk's header is malformed");
  ASSIGN_OR_RETURN(chunk.compression, ParseCompression(compression));
  chunk.offset = record.offset + cursor.offset();
  chunk.stored_size = std::min(stored_size, file_size - chunk.offset);
  chunk.is_truncated = chunk.stored_size < stored_size;
  return index.AddChunk(std::move(chunk));
}

// Groups adjacent messages that are outside any chunk into uncompressed chunks.
absl::Status AddUnchunkedMcapMessage(const McapRecord& record, bool follows_message,
                                     ContainerIndex& index) {
  constexpr uint64_t kGroupBytes = 1 << 20;
  ASSIGN_OR_RETURN(const ChunkMessage message, ParseMcapMessage(record.content));
  if (!follows_message || index.chunks.back().size >= kGroupBytes)
    RETURN_IF_ERROR(index.AddChunk({.offset = record.offset - kMcapPrefixBytes}));
  FileChunk& chunk = index.chunks.back();
  chunk.size = chunk.stored_size = record.offset + record.size - chunk.offset;
  chunk.start_time = std::min(chunk.start_time, message.log_time);
  chunk.CountMessage(message.channel_id);
  return absl::OkStatus();
}

absl::Status AddMcapMessageIndex(const McapRecord& record, ContainerIndex& index) {
  constexpr size_t kEntryBytes = 16;
  ByteCursor cursor(record.content);
  const auto channel_id = cursor.ReadNumber<uint16_t>();
  const auto entries_size = cursor.ReadNumber<uint32_t>();
  if (!cursor.ok() || entries_size > record.size - cursor.offset() || index.chunks.empty())
    return InvalidArgumentError("the message index is malformed, or follows no chunk");
  if (entries_size >= kEntryBytes)
    index.chunks.back().channels.push_back({channel_id, entries_size / kEntryBytes});
  return absl::OkStatus();
}

absl::Status AddMcapRecord(const McapRecord& record, McapOpcode previous_opcode, uint64_t file_size,
                           ContainerIndex& index) {
  switch (record.opcode) {
    case McapOpcode::kChunk:
      return AddMcapChunk(record, file_size, index);
    case McapOpcode::kMessage:
      return AddUnchunkedMcapMessage(record, previous_opcode == McapOpcode::kMessage, index);
    case McapOpcode::kMessageIndex:
      return AddMcapMessageIndex(record, index);
    default:
      return ParseMcapDefinition(record.opcode, record.content, index);
  }
}

absl::Status ScanMcapFile(InputFile& file, ContainerIndex& index) {
  uint64_t offset = kMcapMagic.size();
  for (McapOpcode previous_opcode = McapOpcode::kInvalid; previous_opcode != McapOpcode::kFooter;) {
    ASSIGN_OR_RETURN(const std::string_view bytes, file.Peek(offset, kMcapPeekBytes));
    ByteCursor cursor(bytes);
    McapRecord record{.opcode = cursor.ReadNumber<McapOpcode>(),
                      .offset = offset + kMcapPrefixBytes,
                      .size = cursor.ReadNumber<uint64_t>()};
    // After a power loss, a file system can leave zeros at the end of the file.
    if (!cursor.ok() || record.opcode == McapOpcode::kInvalid)
      return MakeTruncationError(fmt::format("it ends at byte {} without a footer", offset));
    record.content = bytes.substr(kMcapPrefixBytes, record.size);
    if (record.size > file.size() - record.offset) {
      if (record.opcode == McapOpcode::kChunk)
        AddMcapChunk(record, file.size(), index).IgnoreError();
      return MakeTruncationError(fmt::format("the record at byte {} has {} of its {} bytes", offset,
                                             file.size() - record.offset, record.size));
    }
    if (const absl::Status status = AddMcapRecord(record, previous_opcode, file.size(), index);
        !status.ok())
      return AnnotateStatus(fmt::format("cannot read past byte {}", offset), status);
    offset = record.offset + record.size;
    previous_opcode = record.opcode;
  }
  ASSIGN_OR_RETURN(const std::string_view magic, file.Peek(offset, kMcapMagic.size()));
  if (magic == kMcapMagic) return absl::OkStatus();
  return MakeTruncationError(fmt::format("the closing magic number at byte {} is missing", offset));
}

absl::Status ParseMcapChunk(std::string_view bytes, ContainerIndex& index,
                            std::vector<ChunkMessage>& messages) {
  for (ByteCursor cursor(bytes); cursor.remaining_size() > 0;) {
    const auto opcode = cursor.ReadNumber<McapOpcode>();
    const std::string_view content = cursor.ReadBytes(cursor.ReadNumber<uint64_t>());
    if (!cursor.ok() || opcode == McapOpcode::kInvalid)
      return InvalidArgumentError("the record after {} messages is malformed", messages.size());
    RETURN_IF_ERROR(ParseMcapDefinition(opcode, content, index));
    if (opcode != McapOpcode::kMessage) continue;
    ASSIGN_OR_RETURN(const ChunkMessage message, ParseMcapMessage(content));
    messages.push_back(message);
  }
  return absl::OkStatus();
}

}  // namespace

ContainerFormat GetMcapFormat() { return {"mcap", kMcapMagic, ScanMcapFile, ParseMcapChunk}; }

}  // namespace anyview
