// ROS 1 bags, version 2.0: https://wiki.ros.org/Bags/Format/2.0

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/recording/byte_cursor.h"
#include "core/io/recording/container_format.h"

namespace anyview {
namespace {

enum class BagOpcode : uint8_t {
  kInvalid = 0,
  kMessageData = 2,
  kBagHeader = 3,
  kIndexData = 4,
  kChunk = 5,
  kChunkInfo = 6,
  kConnection = 7,
};

constexpr std::string_view kBagMagic = "#ROSBAG V2.0\n";
constexpr size_t kBagPeekBytes = 4096;  // Covers the header of any record.
// A connection includes the definition of its message type.
constexpr size_t kMaxBagConnectionBytes = 16 << 20;

// Returns the value of `name` in a list of length-prefixed "name=value" fields, or an empty view.
std::string_view FindBagField(std::string_view fields, std::string_view name) {
  for (ByteCursor cursor(fields); cursor.ok();) {
    const std::string_view field = cursor.ReadSizedBytes();
    if (field.starts_with(name) && field.substr(name.size()).starts_with('='))
      return field.substr(name.size() + 1);
  }
  return {};
}

// Returns 0 if the field is missing.
template <typename Number>
Number FindBagNumber(std::string_view fields, std::string_view name) {
  return ByteCursor(FindBagField(fields, name)).ReadNumber<Number>();
}

// Returns nanoseconds.
uint64_t ParseBagTime(std::string_view bytes) {
  ByteCursor cursor(bytes);
  const uint64_t seconds = cursor.ReadNumber<uint32_t>();
  return seconds * 1'000'000'000 + cursor.ReadNumber<uint32_t>();
}

absl::Status AddBagConnection(std::string_view header, std::string_view data,
                              ContainerIndex& index) {
  // The topic in `data` is the publisher's name for it, before any remapping.
  return index.AddChannel(FindBagNumber<uint32_t>(header, "conn"),
                          {.topic = {.name = std::string(FindBagField(header, "topic")),
                                     .type = std::string(FindBagField(data, "type")),
                                     .encoding = "ros1"}});
}

struct BagRecord {
  BagOpcode opcode;
  std::string header;
  uint64_t data_offset;
  uint64_t data_size;  // As declared.
};

absl::Status AddBagChunk(const BagRecord& record, uint64_t file_size, bool is_truncated,
                         ContainerIndex& index) {
  FileChunk chunk{.offset = record.data_offset,
                  .stored_size = record.data_size,
                  .size = FindBagNumber<uint32_t>(record.header, "size"),
                  .is_truncated = is_truncated};
  ASSIGN_OR_RETURN(chunk.compression, ParseCompression(FindBagField(record.header, "compression")));
  if (is_truncated) {
    chunk.stored_size = std::min<uint64_t>(file_size - chunk.offset, kMaxRecordBytes);
    chunk.size = kMaxRecordBytes;
  }
  return index.AddChunk(std::move(chunk));
}

absl::Status AddBagIndexData(const BagRecord& record, InputFile& file, ContainerIndex& index) {
  constexpr size_t kEntryBytes = 12;
  if (index.chunks.empty()) return InvalidArgumentError("the index follows no chunk");
  if (record.data_size < kEntryBytes) return absl::OkStatus();
  FileChunk& chunk = index.chunks.back();
  chunk.channels.push_back(
      {FindBagNumber<uint32_t>(record.header, "conn"), record.data_size / kEntryBytes});
  ASSIGN_OR_RETURN(const std::string_view first_entry, file.Peek(record.data_offset, kEntryBytes));
  chunk.start_time = std::min(chunk.start_time, ParseBagTime(first_entry));
  return absl::OkStatus();
}

absl::Status AddBagRecord(const BagRecord& record, InputFile& file, ContainerIndex& index) {
  switch (record.opcode) {
    case BagOpcode::kBagHeader:
      if (const std::string_view encryptor = FindBagField(record.header, "encryptor");
          encryptor.empty() || encryptor == "rosbag/NoEncryptor")
        return absl::OkStatus();
      return InvalidArgumentError("the bag is encrypted: run `rosbag decrypt` on it");
    case BagOpcode::kChunk:
      return AddBagChunk(record, file.size(), /*is_truncated=*/false, index);
    case BagOpcode::kIndexData:
      return AddBagIndexData(record, file, index);
    case BagOpcode::kConnection: {
      ASSIGN_OR_RETURN(const std::string_view data,
                       file.Peek(record.data_offset,
                                 std::min<uint64_t>(record.data_size, kMaxBagConnectionBytes)));
      return AddBagConnection(record.header, data, index);
    }
    case BagOpcode::kChunkInfo:
      return absl::OkStatus();
    default:
      return InvalidArgumentError("unexpected record type {}", static_cast<int>(record.opcode));
  }
}

absl::Status ScanBagFile(InputFile& file, ContainerIndex& index) {
  // The recorder sets index_pos, and appends one chunk info for each chunk, when it closes the bag.
  bool is_closed = false;
  size_t chunk_count = 0;
  size_t chunk_info_count = 0;
  for (uint64_t offset = kBagMagic.size(); offset < file.size();) {
    ASSIGN_OR_RETURN(const std::string_view bytes, file.Peek(offset, kBagPeekBytes));
    ByteCursor cursor(bytes);
    BagRecord record{.header = std::string(cursor.ReadSizedBytes())};
    record.opcode = FindBagNumber<BagOpcode>(record.header, "op");
    record.data_size = cursor.ReadNumber<uint32_t>();
    record.data_offset = offset + cursor.offset();
    const bool is_chunk = cursor.ok() && record.opcode == BagOpcode::kChunk;
    // The sizes of a chunk are 0 until the recorder has finished it.
    if (!cursor.ok() || record.opcode == BagOpcode::kInvalid ||
        record.data_size > file.size() - record.data_offset ||
        (is_chunk && record.data_size == 0 && !is_closed)) {
      if (is_chunk) AddBagChunk(record, file.size(), /*is_truncated=*/true, index).IgnoreError();
      return MakeTruncationError(fmt::format("the record at byte {} is incomplete", offset));
    }
    if (const absl::Status status = AddBagRecord(record, file, index); !status.ok())
      return AnnotateStatus(fmt::format("cannot read past byte {}", offset), status);
    if (record.opcode == BagOpcode::kBagHeader) {
      is_closed = FindBagNumber<uint64_t>(record.header, "index_pos") != 0;
      chunk_count = FindBagNumber<uint32_t>(record.header, "chunk_count");
    }
    chunk_info_count += record.opcode == BagOpcode::kChunkInfo ? 1 : 0;
    offset = record.data_offset + record.data_size;
  }
  if (is_closed && chunk_info_count >= chunk_count) return absl::OkStatus();
  return MakeTruncationError(fmt::format("it ends at byte {} without its index", file.size()));
}

absl::Status ParseBagChunk(std::string_view bytes, ContainerIndex& index,
                           std::vector<ChunkMessage>& messages) {
  for (ByteCursor cursor(bytes); cursor.remaining_size() > 0;) {
    const std::string_view header = cursor.ReadSizedBytes();
    const std::string_view data = cursor.ReadSizedBytes();
    const auto opcode = FindBagNumber<BagOpcode>(header, "op");
    if (!cursor.ok() || (opcode != BagOpcode::kConnection && opcode != BagOpcode::kMessageData))
      return InvalidArgumentError("the record after {} messages is malformed", messages.size());
    if (opcode == BagOpcode::kConnection) {
      RETURN_IF_ERROR(AddBagConnection(header, data, index));
    } else {
      messages.push_back({FindBagNumber<uint32_t>(header, "conn"),
                          ParseBagTime(FindBagField(header, "time")), data});
    }
  }
  return absl::OkStatus();
}

}  // namespace

ContainerFormat GetRos1BagFormat() { return {"ros1-bag", kBagMagic, ScanBagFile, ParseBagChunk}; }

}  // namespace anyview
