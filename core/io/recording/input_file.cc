#include "core/io/recording/input_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "core/base/errors.h"
#include "core/base/status_macros.h"

namespace anyview {

absl::StatusOr<std::unique_ptr<InputFile>> InputFile::Open(const std::filesystem::path& path) {
  // Without O_NONBLOCK, opening a FIFO waits for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, "cannot open the file");
  std::unique_ptr<InputFile> file(new InputFile(descriptor));
  struct stat info{};
  if (fstat(descriptor, &info) != 0 || !S_ISREG(info.st_mode))
    return InvalidArgumentError("a recording must be a regular file, not a pipe or a device");
  file->size_ = info.st_size;
  return file;
}

InputFile::~InputFile() { close(descriptor_); }

absl::Status InputFile::Read(uint64_t offset, std::span<char> output) const {
  while (!output.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(descriptor_, output.data(), output.size(), offset));
    if (count < 0) return absl::ErrnoToStatus(errno, "cannot read the file");
    if (count == 0) return absl::DataLossError("the file was truncated while it was read");
    output = output.subspan(count);
    offset += count;
  }
  return absl::OkStatus();
}

absl::StatusOr<SharedBytes> InputFile::Load(uint64_t offset, size_t size) const {
  constexpr size_t kMinMappedBytes = 256 << 10;
  const size_t padding = offset % sysconf(_SC_PAGESIZE);
  const size_t length = padding + size;
  void* address = size < kMinMappedBytes ? MAP_FAILED
                                         : mmap(nullptr, length, PROT_READ, MAP_PRIVATE,
                                                descriptor_, offset - padding);
  if (address != MAP_FAILED) {
    std::shared_ptr<const void> owner(address, [length](void* start) { munmap(start, length); });
    // Unlike a later page fault, this reports a read error without SIGBUS. It needs Linux 5.14.
    if (madvise(address, length, MADV_POPULATE_READ) == 0)
      return SharedBytes{{static_cast<const char*>(address) + padding, size}, std::move(owner)};
  }
  const std::shared_ptr<char[]> copy = std::make_unique_for_overwrite<char[]>(size);
  RETURN_IF_ERROR(Read(offset, {copy.get(), size}));
  return SharedBytes{{copy.get(), size}, copy};
}

absl::StatusOr<std::string_view> InputFile::Peek(uint64_t offset, size_t size) {
  constexpr size_t kMinWindowBytes = 8192;
  offset = std::min(offset, size_);
  size = std::min<uint64_t>(size, size_ - offset);
  if (offset < window_offset_ || offset + size > window_offset_ + window_.size()) {
    window_offset_ = offset;
    window_.resize(std::min<uint64_t>(std::max(size, kMinWindowBytes), size_ - offset));
    if (absl::Status status = Read(offset, window_); !status.ok()) {
      window_.clear();
      return status;
    }
  }
  return std::string_view(window_).substr(offset - window_offset_, size);
}

}  // namespace anyview
