#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "server/polling/detached_task.h"

namespace anyview {

// Inode, size and change time. All zero if stat() fails.
using FileStamp = std::array<int64_t, 4>;

// Follows symbolic links, so swapping Kubernetes' ..data link changes the stamp.
FileStamp ReadFileStamp(const std::filesystem::path& path);

// A small configuration file that is read periodically. Not thread-safe.
class WatchedFile {
 public:
  explicit WatchedFile(std::filesystem::path path) : path_(std::move(path)) {}

  // Returns the contents, or nullopt if they differ from those of the previous call: this debounce
  // hides a partially written file. Errors include the path. Blocking is bounded by kFileTimeout.
  absl::StatusOr<std::optional<std::string>> Poll(const std::stop_token& stop);

  const std::filesystem::path& path() const { return path_; }

 private:
  absl::StatusOr<std::string> ReadContents(const std::stop_token& stop);

  std::filesystem::path path_;
  DetachedTask<FileStamp> stat_task_;
  DetachedTask<std::string> read_task_;
  FileStamp stamp_{};
  std::optional<std::string> previous_digest_;  // The contents are secret, so they are not kept.
};

}  // namespace anyview
