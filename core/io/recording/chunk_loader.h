#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <deque>
#include <future>
#include <vector>

#include "core/io/recording/decompression.h"
#include "core/io/recording/input_file.h"

namespace anyview {

struct ChannelCount {
  uint32_t channel_id = 0;
  uint64_t message_count = 0;
};

// A range of an MCAP file or a ROS 1 bag that holds consecutive records.
struct FileChunk {
  void CountMessage(uint32_t channel_id);

  uint64_t offset = 0;
  uint64_t stored_size = 0;  // Does not extend past the end of the file.
  uint64_t size = 0;         // After decompression, as declared. A maximum if `is_truncated`.
  uint32_t crc = 0;          // The CRC-32 after decompression, or 0 if absent.
  Compression compression = Compression::kNone;
  bool is_truncated = false;
  bool is_corrupt = false;           // Loading or parsing it has failed.
  uint64_t start_time = UINT64_MAX;  // The earliest log time.
  // Empty if the chunk has no index. A channel may occur more than once.
  std::vector<ChannelCount> channels;
};

// Reads, decompresses and verifies chunks in order, a few ahead of the caller on other threads.
class ChunkLoader {
 public:
  // `file` and the chunks must outlive the loader.
  ChunkLoader(const InputFile& file, std::vector<FileChunk*> chunks)
      : file_(file), chunks_(std::move(chunks)) {}

  // Returns the chunk that LoadNext loads, or null after the last.
  FileChunk* next_chunk() const {
    return next_index_ < chunks_.size() ? chunks_[next_index_] : nullptr;
  }

  // A truncated chunk gives as many bytes as can be decoded.
  absl::StatusOr<SharedBytes> LoadNext();

 private:
  const InputFile& file_;
  std::vector<FileChunk*> chunks_;
  size_t next_index_ = 0;
  std::deque<std::future<absl::StatusOr<SharedBytes>>> pending_;  // From chunks_[next_index_] on.
};

}  // namespace anyview
