#include "core/io/recording/chunk_loader.h"

#include <zlib.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/recording/message_source.h"
#include "core/io/recording/prefetch.h"

namespace anyview {
namespace {

constexpr size_t kMaxPrefetchCount = 4;

absl::StatusOr<SharedBytes> LoadChunk(const InputFile& file, const FileChunk& chunk) {
  if (const uint64_t size = std::max(chunk.size, chunk.stored_size); size > kMaxRecordBytes)
    return MakeError(reason::kTooLarge, "its size of {} bytes exceeds {}", size, kMaxRecordBytes);
  ASSIGN_OR_RETURN(SharedBytes bytes, file.Load(chunk.offset, chunk.stored_size));
  if (chunk.compression != Compression::kNone) {
    const auto output = std::make_shared<ByteBuffer>();
    absl::Status status = Decompress(chunk.compression, bytes.view, chunk.size, *output);
    if (!status.ok() && !chunk.is_truncated) return status;
    bytes = {output->view(), output};
  }
  if (chunk.is_truncated) return bytes;
  if (bytes.view.size() != chunk.size)
    return InvalidArgumentError("expected {} bytes, found {}", chunk.size, bytes.view.size());
  if (chunk.crc != 0 &&
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.view.data()), bytes.view.size()) != chunk.crc)
    return absl::DataLossError("the CRC-32 does not match: the data is corrupt");
  return bytes;
}

}  // namespace

void FileChunk::CountMessage(uint32_t channel_id) {
  // Searching only the last entries keeps the time linear for any number of channels.
  constexpr size_t kMaxSearchCount = 256;
  const auto recent = std::span(channels).last(std::min(channels.size(), kMaxSearchCount));
  if (const auto found = std::ranges::find(recent, channel_id, &ChannelCount::channel_id);
      found != recent.end()) {
    ++found->message_count;
  } else {
    channels.push_back({channel_id, 1});
  }
}

absl::StatusOr<SharedBytes> ChunkLoader::LoadNext() {
  while (pending_.size() < std::min(kMaxPrefetchCount, chunks_.size() - next_index_)) {
    const FileChunk& chunk = *chunks_[next_index_ + pending_.size()];
    pending_.push_back(std::async(ChoosePrefetchPolicy(std::max(chunk.size, chunk.stored_size)),
                                  LoadChunk, std::cref(file_), std::cref(chunk)));
  }
  absl::StatusOr<SharedBytes> bytes = pending_.front().get();
  pending_.pop_front();
  ++next_index_;
  return bytes;
}

}  // namespace anyview
