#include "server/polling/watched_file.h"

#include <sys/stat.h>

#include "core/base/checksum.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/files.h"

namespace anyview {

FileStamp ReadFileStamp(const std::filesystem::path& path) {
  struct stat info{};
  if (stat(path.c_str(), &info) != 0) return {};
  return {static_cast<int64_t>(info.st_ino), info.st_size, info.st_ctim.tv_sec,
          info.st_ctim.tv_nsec};
}

absl::StatusOr<std::optional<std::string>> WatchedFile::Poll(const std::stop_token& stop) {
  absl::StatusOr<std::string> contents = ReadContents(stop);
  if (!contents.ok()) return AnnotateStatus(path_.string(), contents.status());
  const std::string digest = Sha256(*contents);
  if (std::exchange(previous_digest_, digest).value_or(digest) != digest) return std::nullopt;
  return *std::move(contents);
}

absl::StatusOr<std::string> WatchedFile::ReadContents(const std::stop_token& stop) {
  constexpr size_t kMaxFileBytes = size_t{64} << 20;
  ASSIGN_OR_RETURN(const FileStamp stamp,
                   stat_task_.Run([path = path_] { return ReadFileStamp(path); }, stop));
  if (std::exchange(stamp_, stamp) != stamp) read_task_.Abandon();
  return read_task_.Run([path = path_] { return ReadFile(path, kMaxFileBytes); }, stop);
}

}  // namespace anyview
