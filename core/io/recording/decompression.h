#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace anyview {

enum class Compression : uint8_t { kNone, kZstd, kLz4, kBz2 };

inline constexpr std::string_view kZstdMagic = "\x28\xb5\x2f\xfd";

// Accepts the names that MCAP and ROS 1 bags use.
absl::StatusOr<Compression> ParseCompression(std::string_view name);

// Bytes whose storage is not initialized on allocation.
struct ByteBuffer {
  explicit ByteBuffer(size_t byte_count = 0)
      : data(std::make_unique_for_overwrite<char[]>(byte_count)), size(byte_count) {}

  std::string_view view() const { return {data.get(), size}; }

  std::unique_ptr<char[]> data;
  size_t size;
};

// A streaming decoder of untrusted input.
class Decompressor {
 public:
  // `compression` must not be kNone.
  static std::unique_ptr<Decompressor> Create(Compression compression);

  Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  virtual ~Decompressor() = default;

  // Removes the bytes that it consumes and produces from the front of `input` and `output`, which
  // must be under 4 GiB. Returns whether a frame has ended.
  virtual absl::StatusOr<bool> Decode(std::string_view& input, std::span<char>& output) = 0;
};

// Decompresses all of `input`. Memory grows with the actual output, never with a declared size.
// Fails if `input` is truncated or corrupt, or expands to over `max_bytes`; `output` then has the
// bytes before the error.
absl::Status Decompress(Compression compression, std::string_view input, size_t max_bytes,
                        ByteBuffer& output);

}  // namespace anyview
