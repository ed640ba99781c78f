#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace anyview {

struct SharedBytes {
  std::string_view view;
  std::shared_ptr<const void> owner;
};

// Random access to a file of any size. Only the ranges in use add to the resident set.
class InputFile {
 public:
  static absl::StatusOr<std::unique_ptr<InputFile>> Open(const std::filesystem::path& path);

  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  // Returns exactly `size` bytes from `offset`, mapped if there are many. Thread-safe.
  absl::StatusOr<SharedBytes> Load(uint64_t offset, size_t size) const;

  // Returns `size` bytes from `offset`, or fewer at the end of the file. Nearby calls share one
  // read. The result is valid until the next call. Not thread-safe.
  absl::StatusOr<std::string_view> Peek(uint64_t offset, size_t size);

  uint64_t size() const { return size_; }

 private:
  explicit InputFile(int descriptor) : descriptor_(descriptor) {}

  absl::Status Read(uint64_t offset, std::span<char> output) const;

  int descriptor_;
  uint64_t size_ = 0;
  std::string window_;
  uint64_t window_offset_ = 0;
};

}  // namespace anyview
