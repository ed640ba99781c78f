#include "core/io/cloud/gzip.h"

#include <absl/cleanup/cleanup.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <limits>

#include "core/base/errors.h"

namespace anyview {

absl::StatusOr<std::string> DecompressGzip(std::string_view bytes, size_t max_bytes) {
  constexpr int kGzipWindowBits = 16 + MAX_WBITS;
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindowBits) != Z_OK)
    return absl::InternalError("cannot initialize zlib");
  const absl::Cleanup cleanup = [&] { inflateEnd(&stream); };
  std::string output;
  std::array<char, 1 << 16> block;
  while (true) {
    const auto input_size =
        static_cast<uInt>(std::min<size_t>(bytes.size(), std::numeric_limits<uInt>::max()));
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = input_size;
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    const int result = inflate(&stream, Z_NO_FLUSH);
    if (result == Z_BUF_ERROR)
      return InvalidArgumentError("the file is truncated: its gzip stream has no end");
    if (result != Z_OK && result != Z_STREAM_END) {
      return InvalidArgumentError("the gzip stream is corrupt: {}",
                                  stream.msg != nullptr ? stream.msg : zError(result));
    }
    bytes.remove_prefix(input_size - stream.avail_in);
    const size_t output_size = block.size() - stream.avail_out;
    if (output_size > max_bytes - output.size()) {
      return MakeError(reason::kTooLarge,
                       "the gzip stream expands to more than {} bytes: decompress the file first",
                       max_bytes);
    }
    output.append(block.data(), output_size);
    if (result != Z_STREAM_END) continue;
    // Block devices and tape archivers pad the last member with zeros.
    if (bytes.find_first_not_of('\0') == std::string_view::npos) return output;
    inflateReset(&stream);
  }
}

}  // namespace anyview
