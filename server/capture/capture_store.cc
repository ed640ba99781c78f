#include "server/capture/capture_store.h"

#include <absl/time/clock.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <vector>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/cloud/cloud_writer.h"
#include "core/io/files.h"

namespace anyview {
namespace {

constexpr absl::Duration kCaptureScanInterval = absl::Minutes(1);
// '#' is a lowercase hexadecimal digit. The time sorts chronologically, and the random number
// distinguishes replicas.
constexpr std::string_view kStemPrefixPattern = "########T######.######Z-########-";

// Disk use is counted in whole blocks.
size_t RoundUpToBlocks(size_t bytes) {
  constexpr size_t kBlockBytes = 4096;
  return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
}

std::string MakeObjectStem(absl::Time time, const std::filesystem::path& group) {
  return fmt::format("{}-{:08x}-{}",
                     absl::FormatTime("%Y%m%dT%H%M%E6SZ", time, absl::UTCTimeZone()),
                     std::random_device()(), group.filename().string());
}

bool IsObjectFile(const std::filesystem::path& file) {
  const std::string stem = file.stem().string();
  const auto matches = [](char pattern, char actual) {
    return pattern == '#' ? std::string_view("0123456789abcdef").find(actual) != std::string::npos
                          : pattern == actual;
  };
  return (file.extension() == ".ply" || file.extension() == ".json") &&
         std::ranges::equal(kStemPrefixPattern, stem.substr(0, kStemPrefixPattern.size()),
                            matches) &&
         stem.substr(kStemPrefixPattern.size()) == file.parent_path().filename().string();
}

// A process that is killed during WriteFile leaves its temporary file.
void RemoveIfAbandonedTemporaryFile(const std::filesystem::directory_entry& file) {
  if (!file.path().filename().string().starts_with(".anyview-") ||
      file.path().extension() != ".part")
    return;
  std::error_code error;
  const auto write_time = file.last_write_time(error);
  if (!error && std::chrono::file_clock::now() - write_time > std::chrono::hours(1))
    std::filesystem::remove(file, error);
}

absl::StatusOr<std::vector<std::filesystem::directory_entry>> ListDirectoryEntries(
    const std::filesystem::path& directory) {
  std::vector<std::filesystem::directory_entry> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator it(directory, error); !error && it != end(it);
       it.increment(error)) {
    entries.push_back(*it);
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot list " + directory.string());
  return entries;
}

}  // namespace

absl::Status CaptureStore::Scan() {
  std::error_code error;
  std::filesystem::create_directories(options_.directory, error);
  if (error)
    return absl::ErrnoToStatus(error.value(), "cannot create " + options_.directory.string());
  groups_.clear();
  next_scan_time_ = absl::InfinitePast();
  RETURN_IF_ERROR(ScanGroup(""));
  next_scan_time_ = absl::Now() + kCaptureScanInterval;
  return EvictUntilAvailable(0, 0);
}

absl::Status CaptureStore::ScanGroup(const std::filesystem::path& group) {
  const std::filesystem::path directory = options_.directory / group;
  std::error_code error;
  // The server cannot have written to a directory such as a volume's lost+found.
  if (!group.empty() && access(directory.c_str(), R_OK) != 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto entries, ListDirectoryEntries(directory));
  for (const std::filesystem::directory_entry& entry : entries) {
    if (entry.is_directory(error)) {
      if (group.empty() || group == kUnknownDirectoryName)
        RETURN_IF_ERROR(ScanGroup(group / entry.path().filename()));
    } else if (group.empty() || !IsObjectFile(entry.path())) {
      RemoveIfAbandonedTemporaryFile(entry);
    } else if (const size_t bytes = entry.file_size(error); !error) {
      Group& index = groups_[group.string()];
      index.bytes_by_stem[entry.path().stem().string()] += RoundUpToBlocks(bytes);
      index.bytes += RoundUpToBlocks(bytes);
    }
  }
  return absl::OkStatus();
}

absl::Status CaptureStore::Write(const CapturedObject& object) {
  if (absl::Now() >= next_scan_time_) RETURN_IF_ERROR(Scan());
  ASSIGN_OR_RETURN(const std::string ply, EncodeCloud(object.points, "ply"));
  const std::string json = FormatCaptureJson(object);
  const size_t bytes = RoundUpToBlocks(ply.size()) + RoundUpToBlocks(json.size());
  if (bytes > max_bytes())
    return InvalidArgumentError("an object of {} bytes exceeds --capture-max-mib", bytes);
  RETURN_IF_ERROR(EvictUntilAvailable(1, bytes));

  const std::string group = GetCaptureGroup(object.verdict, object.track_id.has_value());
  const std::string stem = MakeObjectStem(object.time, group);
  absl::Status status = WriteFile(options_.directory / group / (stem + ".json"), json);
  if (status.ok()) status = WriteFile(options_.directory / group / (stem + ".ply"), ply);
  if (!status.ok()) {
    RemoveObject(group, stem).IgnoreError();
    return status;
  }
  Group& index = groups_[group];
  index.bytes_by_stem[stem] = bytes;
  index.bytes += bytes;
  return absl::OkStatus();
}

absl::Status CaptureStore::EvictUntilAvailable(size_t object_count, size_t bytes) {
  for (const auto& [name, group] : groups_) {
    object_count += group.bytes_by_stem.size();
    bytes += group.bytes;
  }
  while (!groups_.empty() && (object_count > options_.max_objects || bytes > max_bytes())) {
    const auto largest = std::ranges::max_element(groups_, {}, [&](const auto& entry) {
      return bytes > max_bytes() ? entry.second.bytes : entry.second.bytes_by_stem.size();
    });
    Group& group = largest->second;
    const auto oldest = group.bytes_by_stem.begin();
    RETURN_IF_ERROR(RemoveObject(largest->first, oldest->first));
    --object_count;
    bytes -= oldest->second;
    group.bytes -= oldest->second;
    group.bytes_by_stem.erase(oldest);
    if (group.bytes_by_stem.empty()) groups_.erase(largest);
  }
  return absl::OkStatus();
}

absl::Status CaptureStore::RemoveObject(const std::string& group, const std::string& stem) const {
  for (const char* extension : {".ply", ".json"}) {
    const std::filesystem::path path = options_.directory / group / (stem + extension);
    std::error_code error;
    std::filesystem::remove(path, error);
    if (error) return absl::ErrnoToStatus(error.value(), "cannot remove " + path.string());
  }
  return absl::OkStatus();
}

}  // namespace anyview
