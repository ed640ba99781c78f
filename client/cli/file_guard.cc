#include "client/cli/file_guard.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/console.h"
#include "client/cli/json.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/files.h"

namespace anyview::cli {
namespace {

namespace fs = std::filesystem;

std::string DecodePercentEscapes(std::string uri) {
  for (size_t i = 0; i + 2 < uri.size(); ++i) {
    if (uri[i] == '%' && absl::ascii_isxdigit(uri[i + 1]) && absl::ascii_isxdigit(uri[i + 2]))
      uri.replace(i, 3, absl::HexStringToBytes(uri.substr(i + 1, 2)));
  }
  return uri;
}

// Returns nothing for a malformed file, which its reader reports.
std::vector<fs::path> ListGltfBuffers(const fs::path& gltf_path) {
  const absl::StatusOr<MappedFile> file = MappedFile::Open(gltf_path);
  if (!file.ok()) return {};
  const Json document = Json::parse(file->view(), nullptr, /*allow_exceptions=*/false);
  if (!document.contains("buffers")) return {};
  std::vector<fs::path> paths;
  for (const Json& buffer : document["buffers"]) {
    if (!buffer.contains("uri") || !buffer["uri"].is_string()) continue;
    const auto& uri = buffer["uri"].get_ref<const std::string&>();
    if (uri.starts_with("data:")) continue;
    paths.push_back(gltf_path.parent_path() / uri);
    paths.push_back(gltf_path.parent_path() / DecodePercentEscapes(uri));
  }
  return paths;
}

std::pair<uint64_t, uint64_t> GetDeviceAndInode(const struct stat& info) {
  return {info.st_dev, info.st_ino};
}

}  // namespace

// Links are resolved one component at a time, because ".." after a missing directory can lead to a
// link.
fs::path ResolveFuturePath(const fs::path& path) {
  std::error_code error;
  fs::path resolved;
  for (const fs::path& component : fs::absolute(path, error)) {
    resolved /= component;
    fs::path canonical = fs::canonical(resolved, error);
    resolved = error ? resolved.lexically_normal() : std::move(canonical);
  }
  return resolved;
}

absl::Status CheckNewOrEmptyDirectory(std::string_view option, const fs::path& path) {
  const fs::path resolved = ResolveFuturePath(path);
  std::error_code error;
  if (!path.empty() &&
      (!exists(resolved, error) || (is_directory(resolved, error) && is_empty(resolved, error))))
    return absl::OkStatus();
  return InvalidArgumentError("{} must be a new or empty directory, but {} is not", option,
                              path.string());
}

void FileGuard::InsertInput(const fs::path& path) {
  struct stat info{};
  if ((path == "-" ? fstat(STDIN_FILENO, &info) : stat(path.c_str(), &info)) != 0) return;
  descriptions_.emplace(GetDeviceAndInode(info),
                        path == "-" ? "standard input" : "the input " + path.string());
  if (S_ISREG(info.st_mode) && GetLowercaseExtension(path) == "gltf")
    unparsed_gltf_files_.push_back(path);
}

void FileGuard::AddInput(const fs::path& path) {
  const std::scoped_lock lock(mutex_);
  InsertInput(path);
}

void FileGuard::AddInputs(std::span<const std::string> paths) {
  for (const std::string& path : paths) AddInput(path);
}

void FileGuard::AddInputs(const Credentials& credentials) {
  AddInputs(std::vector{credentials.ca_file, credentials.certificate_file, credentials.key_file,
                        credentials.token_file});
}

absl::Status FileGuard::AddOutput(std::string_view option, const fs::path& path) {
  if (path.empty()) return absl::OkStatus();
  ContinueAfterPrintFailure();
  const fs::path resolved = ResolveFuturePath(path);
  FileKey key = resolved.string();
  const std::scoped_lock lock(mutex_);
  if (struct stat info{}; stat(resolved.c_str(), &info) == 0) {
    if (S_ISDIR(info.st_mode))
      return InvalidArgumentError("{}: {} is a directory, expected a file", option, path.string());
    if (!S_ISREG(info.st_mode)) return absl::OkStatus();
    key = GetDeviceAndInode(info);
    // Only an existing file can be a buffer, so most commands never parse these.
    for (const fs::path& gltf_path : std::exchange(unparsed_gltf_files_, {})) {
      for (const fs::path& buffer_path : ListGltfBuffers(gltf_path)) InsertInput(buffer_path);
    }
  }
  const auto [existing, is_new] = descriptions_.emplace(
      std::move(key), fmt::format("the output {} of {}", path.string(), option));
  if (is_new) return absl::OkStatus();
  return InvalidArgumentError("{}: writing {} would replace {}", option, path.string(),
                              existing->second);
}

absl::Status FileGuard::AddSideOutput(std::string_view option, const fs::path& path,
                                      const fs::path& named_output) {
  RETURN_IF_ERROR(AddOutput(option, path));
  std::error_code ignored;
  if (fs::exists(ResolveFuturePath(path), ignored) &&
      !fs::exists(ResolveFuturePath(named_output), ignored)) {
    return InvalidArgumentError(
        "{} {} also writes {}, and would replace the existing file: remove it or choose another "
        "name",
        option, named_output.string(), path.string());
  }
  return absl::OkStatus();
}

}  // namespace anyview::cli
