#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace anyview {

// Returns a copy of the file's contents, which later changes to the file do not affect. Fails if
// the file has more than `max_bytes` bytes.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t max_bytes);

// The contents of a file: memory-mapped if it is a regular file, and copied otherwise.
class MappedFile {
 public:
  // The path "-" is standard input.
  static absl::StatusOr<MappedFile> Open(const std::filesystem::path& path);

  std::string_view view() const { return view_; }

 private:
  MappedFile(std::shared_ptr<const void> owner, std::string_view view)
      : owner_(std::move(owner)), view_(view) {}

  std::shared_ptr<const void> owner_;
  std::string_view view_;
};

// Replaces the file atomically, by renaming a temporary file, and creates missing directories.
// Devices, pipes and links to standard output or error are written to instead of replaced.
absl::Status WriteFile(const std::filesystem::path& path, std::string_view bytes);

// Removes a file or directory tree on destruction, or in RemoveTemporaryPathsBeforeExit().
class ScopedTemporaryPath {
 public:
  explicit ScopedTemporaryPath(std::filesystem::path path);
  ScopedTemporaryPath(const ScopedTemporaryPath&) = delete;
  ScopedTemporaryPath& operator=(const ScopedTemporaryPath&) = delete;
  ~ScopedTemporaryPath();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// Removes every ScopedTemporaryPath, including those of WriteFile calls in progress, and blocks
// those and later calls for ever. The caller must then terminate the process. Thread-safe, but not
// async-signal-safe.
void RemoveTemporaryPathsBeforeExit();

// Returns the extension without its dot.
std::string GetLowercaseExtension(const std::filesystem::path& path);

// If `path` is a directory, returns its entries that satisfy `predicate`, sorted and without hidden
// ones. Otherwise returns `path` alone.
std::vector<std::filesystem::path> ListFiles(const std::filesystem::path& path,
                                             bool (*predicate)(const std::filesystem::path&));

}  // namespace anyview
