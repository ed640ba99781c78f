#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include "server/capture/capture_options.h"
#include "server/capture/captured_object.h"

namespace anyview {

// The capture directory. An object is GROUP/STEM.ply and GROUP/STEM.json, where STEM starts with
// its time and ends with the last component of GROUP. No other file is counted or removed, so one
// that the user has moved to another class is safe. Methods block on I/O. Not thread-safe.
class CaptureStore {
 public:
  explicit CaptureStore(CaptureOptions options) : options_(std::move(options)) {}

  // Creates the directory, indexes its objects, and evicts those that exceed the limits.
  absl::Status Scan();

  // Evicts the oldest objects of the largest groups until `object` fits, then writes it. Scans
  // first if the index is stale, since users and other replicas change the directory too.
  absl::Status Write(const CapturedObject& object);

 private:
  struct Group {
    std::map<std::string, size_t> bytes_by_stem;  // Oldest first.
    size_t bytes = 0;
  };

  absl::Status ScanGroup(const std::filesystem::path& group);
  absl::Status EvictUntilAvailable(size_t object_count, size_t bytes);
  absl::Status RemoveObject(const std::string& group, const std::string& stem) const;
  size_t max_bytes() const { return options_.max_mib << 20; }

  const CaptureOptions options_;
  std::map<std::string, Group> groups_;  // By relative directory.
  absl::Time next_scan_time_ = absl::InfinitePast();
};

}  // namespace anyview
