#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <string>
#include <string_view>

namespace anyview {

inline bool HasGzipMagic(std::string_view bytes) { return bytes.starts_with("\x1f\x8b\x08"); }

// Decompresses and concatenates all members of a gzip file. Accepts untrusted `bytes`. Returns
// TOO_LARGE as soon as the output exceeds `max_bytes`.
absl::StatusOr<std::string> DecompressGzip(std::string_view bytes, size_t max_bytes);

}  // namespace anyview
