#include "core/io/files.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <limits>
#include <mutex>
#include <optional>
#include <random>

#include "core/base/errors.h"
#include "core/base/status_macros.h"

namespace anyview {
namespace {

namespace fs = std::filesystem;

struct TemporaryPathRegistry {
  std::mutex mutex;  // Also held while WriteFile creates directories and its temporary file.
  std::vector<const ScopedTemporaryPath*> entries;
};

// Never destroyed, since a signal may arrive while static destructors run.
TemporaryPathRegistry& GetTemporaryPathRegistry() {
  static auto* const registry = new TemporaryPathRegistry;
  return *registry;
}

absl::StatusOr<std::string> ReadToEnd(int descriptor, size_t max_bytes) {
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  while (true) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, buffer.data(), buffer.size()));
    if (count == 0) return bytes;
    if (count < 0) return absl::ErrnoToStatus(errno, "cannot read the file");
    bytes.append(buffer.data(), count);
    if (bytes.size() > max_bytes)
      return InvalidArgumentError("the file is larger than {} bytes", max_bytes);
  }
}

// The following functions return 0 or an errno value.

int WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (count < 0) return errno;
    bytes.remove_prefix(count);
  }
  return 0;
}

int WriteToSpecialFile(const fs::path& path, std::string_view bytes) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  return WriteAll(descriptor, bytes);
}

int ReplaceAtomically(const fs::path& path, std::string_view bytes) {
  // The name is random because process IDs repeat across containers that share a volume.
  std::random_device entropy;
  const ScopedTemporaryPath temporary(
      path.parent_path() /
      fmt::format(".anyview-{:016x}.part", std::uniform_int_distribution<uint64_t>()(entropy)));
  std::unique_lock lock(GetTemporaryPathRegistry().mutex);
  std::error_code ignored;  // open() reports the cause.
  fs::create_directories(path.parent_path(), ignored);
  const int descriptor =
      open(temporary.path().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) return errno;
  lock.unlock();
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  if (const int error = WriteAll(descriptor, bytes); error != 0) return error;
  return fsync(descriptor) == 0 && rename(temporary.path().c_str(), path.c_str()) == 0 ? 0 : errno;
}

// Returns the descriptor of standard output or error if `path` is a link to it, like /dev/stdout.
std::optional<int> FindLinkedStandardStream(const fs::path& path) {
  std::error_code ignored;
  struct stat target{};
  if (!fs::is_symlink(path, ignored) || stat(path.c_str(), &target) != 0) return std::nullopt;
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat stream{};
    if (fstat(descriptor, &stream) == 0 && stream.st_dev == target.st_dev &&
        stream.st_ino == target.st_ino)
      return descriptor;
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const fs::path& path, size_t max_bytes) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, "cannot open the file");
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  return ReadToEnd(descriptor, max_bytes);
}

absl::StatusOr<MappedFile> MappedFile::Open(const fs::path& path) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, "cannot open the file");
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  struct stat info{};
  if (fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode) && info.st_size > 0 && path != "-") {
    const auto size = static_cast<size_t>(info.st_size);
    void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
    if (address == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot map the file");
    return MappedFile({address, [size](void* mapping) { munmap(mapping, size); }},
                      {static_cast<const char*>(address), size});
  }
  ASSIGN_OR_RETURN(std::string bytes, ReadToEnd(descriptor, std::numeric_limits<size_t>::max()));
  const auto copy = std::make_shared<const std::string>(std::move(bytes));
  return MappedFile(copy, *copy);
}

absl::Status WriteFile(const fs::path& path, std::string_view bytes) {
  std::error_code ignored;
  int error = 0;
  if (const std::optional<int> descriptor = FindLinkedStandardStream(path)) {
    error = WriteAll(*descriptor, bytes);
  } else if (fs::is_other(path, ignored)) {
    error = WriteToSpecialFile(path, bytes);
  } else {
    error = ReplaceAtomically(path, bytes);
  }
  return error == 0 ? absl::OkStatus()
                    : absl::ErrnoToStatus(error, "cannot write " + path.string());
}

ScopedTemporaryPath::ScopedTemporaryPath(fs::path path) : path_(std::move(path)) {
  TemporaryPathRegistry& registry = GetTemporaryPathRegistry();
  const std::scoped_lock lock(registry.mutex);
  registry.entries.push_back(this);
}

ScopedTemporaryPath::~ScopedTemporaryPath() {
  TemporaryPathRegistry& registry = GetTemporaryPathRegistry();
  const std::scoped_lock lock(registry.mutex);
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  std::erase(registry.entries, this);
}

void RemoveTemporaryPathsBeforeExit() {
  TemporaryPathRegistry& registry = GetTemporaryPathRegistry();
  registry.mutex.lock();  // Never unlocked, so that no thread creates another file.
  for (const ScopedTemporaryPath* entry : registry.entries) {
    // A writer that had created its file may still rename it, which makes remove_all fail.
    std::error_code error;
    for (int attempt = 0; attempt == 0 || (error && attempt < 100); ++attempt)
      fs::remove_all(entry->path(), error);
  }
}

std::string GetLowercaseExtension(const fs::path& path) {
  return absl::AsciiStrToLower(path.extension().string().erase(0, 1));
}

std::vector<fs::path> ListFiles(const fs::path& path, bool (*predicate)(const fs::path&)) {
  std::error_code error;
  std::vector<fs::path> files;
  for (fs::directory_iterator it(path, error); !error && it != fs::directory_iterator();
       it.increment(error)) {
    if (!it->path().filename().string().starts_with('.') && predicate(it->path()))
      files.push_back(it->path());
  }
  if (error) return {path};  // If it is an unreadable directory, opening it reports the cause.
  std::ranges::sort(files);
  return files;
}

}  // namespace anyview
