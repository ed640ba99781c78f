#include "core/io/recording/decompression.h"

#include <bzlib.h>
#include <lz4frame.h>
#include <zstd.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/text.h"

namespace anyview {
namespace {

class ZstdDecompressor final : public Decompressor {
 public:
  ~ZstdDecompressor() override { ZSTD_freeDCtx(context_); }

  absl::StatusOr<bool> Decode(std::string_view& input, std::span<char>& output) override {
    if (context_ == nullptr) return absl::InternalError("cannot initialize zstd");
    ZSTD_inBuffer source{input.data(), input.size(), 0};
    ZSTD_outBuffer destination{output.data(), output.size(), 0};
    const size_t result = ZSTD_decompressStream(context_, &destination, &source);
    if (ZSTD_isError(result) != 0)
      return InvalidArgumentError("the zstd data is corrupt: {}", ZSTD_getErrorName(result));
    input.remove_prefix(source.pos);
    output = output.subspan(destination.pos);
    return result == 0;
  }

 private:
  ZSTD_DCtx* context_ = ZSTD_createDCtx();
};

class Lz4Decompressor final : public Decompressor {
 public:
  Lz4Decompressor() { LZ4F_createDecompressionContext(&context_, LZ4F_VERSION); }
  ~Lz4Decompressor() override { LZ4F_freeDecompressionContext(context_); }

  absl::StatusOr<bool> Decode(std::string_view& input, std::span<char>& output) override {
    if (context_ == nullptr) return absl::InternalError("cannot initialize lz4");
    size_t input_size = input.size();
    size_t output_size = output.size();
    const size_t result =
        LZ4F_decompress(context_, output.data(), &output_size, input.data(), &input_size, nullptr);
    if (LZ4F_isError(result) != 0)
      return InvalidArgumentError("the lz4 data is corrupt: {}", LZ4F_getErrorName(result));
    input.remove_prefix(input_size);
    output = output.subspan(output_size);
    return result == 0;
  }

 private:
  LZ4F_dctx* context_ = nullptr;
};

class Bz2Decompressor final : public Decompressor {
 public:
  Bz2Decompressor() { BZ2_bzDecompressInit(&stream_, /*verbosity=*/0, /*small=*/0); }
  ~Bz2Decompressor() override { BZ2_bzDecompressEnd(&stream_); }

  absl::StatusOr<bool> Decode(std::string_view& input, std::span<char>& output) override {
    stream_.next_in = const_cast<char*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = output.data();
    stream_.avail_out = output.size();
    const int result = BZ2_bzDecompress(&stream_);
    if (result != BZ_OK && result != BZ_STREAM_END)
      return InvalidArgumentError("the bz2 data is corrupt: libbz2 returned {}", result);
    input.remove_prefix(input.size() - stream_.avail_in);
    output = output.last(stream_.avail_out);
    return result == BZ_STREAM_END;
  }

 private:
  bz_stream stream_{};
};

}  // namespace

absl::StatusOr<Compression> ParseCompression(std::string_view name) {
  if (name.empty() || name == "none") return Compression::kNone;
  if (name == "zstd") return Compression::kZstd;
  if (name == "lz4") return Compression::kLz4;
  if (name == "bz2") return Compression::kBz2;
  return InvalidArgumentError("the compression must be zstd, lz4, bz2 or none, got '{}'",
                              MakeExcerpt(name));
}

std::unique_ptr<Decompressor> Decompressor::Create(Compression compression) {
  if (compression == Compression::kZstd) return std::make_unique<ZstdDecompressor>();
  if (compression == Compression::kLz4) return std::make_unique<Lz4Decompressor>();
  return std::make_unique<Bz2Decompressor>();
}

absl::Status Decompress(Compression compression, std::string_view input, size_t max_bytes,
                        ByteBuffer& output) {
  // Above the usual ratio, so that the buffer rarely grows. One extra byte detects excess output.
  constexpr size_t kInitialRatio = 8;
  size_t capacity = std::min(max_bytes, kInitialRatio * input.size()) + 1;
  output = ByteBuffer(capacity);
  output.size = 0;
  const std::unique_ptr<Decompressor> decompressor = Decompressor::Create(compression);
  while (true) {
    std::span<char> unused(output.data.get() + output.size, capacity - output.size);
    ASSIGN_OR_RETURN(const bool is_frame_complete, decompressor->Decode(input, unused));
    output.size = capacity - unused.size();
    if (output.size > max_bytes)
      return MakeError(reason::kTooLarge, "the data expands to more than {} bytes", max_bytes);
    if (input.empty() && is_frame_complete) return absl::OkStatus();
    if (unused.empty()) {
      capacity = std::min(max_bytes, 2 * capacity) + 1;
      auto larger = std::make_unique_for_overwrite<char[]>(capacity);
      std::copy_n(output.data.get(), output.size, larger.get());
      output.data = std::move(larger);
    } else if (input.empty()) {
      return InvalidArgumentError("the compressed data is truncated");
    }
  }
}

}  // namespace anyview
