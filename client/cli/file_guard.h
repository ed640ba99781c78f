#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "client/credentials.h"

namespace anyview::cli {

// Returns the file that `path` will name once WriteFile has created its missing directories.
std::filesystem::path ResolveFuturePath(const std::filesystem::path& path);

// Fails unless `path` is missing or an empty directory, so that writing into it replaces nothing.
absl::Status CheckNewOrEmptyDirectory(std::string_view option, const std::filesystem::path& path);

// Keeps a command's outputs from replacing its inputs or each other. A command that writes files
// adds every input and then every output, as early as their paths are known. Files are compared by
// device and inode, so links and different spellings match. Empty paths, which stand for options
// that were not given, are ignored, as are devices and pipes. Thread-safe.
class FileGuard {
 public:
  // "-" is standard input. The buffer files of a .gltf file are inputs too.
  void AddInput(const std::filesystem::path& path);
  void AddInputs(std::span<const std::string> paths);
  void AddInputs(const Credentials& credentials);

  // Fails if `path` is an input, another output or a directory. Any other existing file may be
  // replaced. `option` is the option that determines the path, for messages.
  absl::Status AddOutput(std::string_view option, const std::filesystem::path& path);

  // Adds an output whose path the user did not give, but which is derived from `named_output`.
  // Also fails if it exists and `named_output` does not, since then no earlier run wrote it.
  absl::Status AddSideOutput(std::string_view option, const std::filesystem::path& path,
                             const std::filesystem::path& named_output);

 private:
  // The device and inode of an existing file, or else the resolved path.
  using FileKey = std::variant<std::pair<uint64_t, uint64_t>, std::string>;

  void InsertInput(const std::filesystem::path& path);

  std::mutex mutex_;
  std::map<FileKey, std::string> descriptions_;  // Of all inputs and outputs, for messages.
  std::vector<std::filesystem::path> unparsed_gltf_files_;
};

}  // namespace anyview::cli
