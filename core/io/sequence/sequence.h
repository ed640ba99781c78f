#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/detect/labeled_sweep.h"
#include "core/io/cloud/read_options.h"
#include "core/io/recording/recording_options.h"

// Sequences of sweeps: see docs/files.md. Error messages include the file and, if any, the line.
namespace anyview {

// Whether `path` is a directory with a sweeps.csv, or in KITTI's object layout.
bool IsSequence(const std::filesystem::path& path);

// A sweep whose points have not been loaded, or a whole recording.
struct SweepEntry {
  std::filesystem::path path;
  SweepInfo info;
  size_t stride = 0;          // Record size in bytes, if the sequence's layout defines it.
  bool is_recording = false;  // If so, only a SequenceReader can read it.
};

// Lists a directory for which IsSequence is true, without reading any points. The result is not
// empty, and every file in it exists. Uses options.encoding and options.decimal_mark.
absl::StatusOr<std::vector<SweepEntry>> ListSequence(const std::filesystem::path& directory,
                                                     const ReadOptions& options = {});

// Concatenates the sweeps of `inputs`, in order. An input is a sequence, a directory of point
// files (listed in natural order), a point file, "-" for standard input, or a recording.
absl::StatusOr<std::vector<SweepEntry>> ListSweeps(std::span<const std::filesystem::path> inputs,
                                                   const ReadOptions& options = {});

// Reads one sweep. Thread-safe. If the entry has no pose, options.pose or options.sensor provides
// it. The units and the up axis in `options` apply to the points, not to the boxes or the pose.
absl::StatusOr<LabeledSweep> LoadSweep(const SweepEntry& entry, const ReadOptions& options = {});

struct SweepPosition {
  size_t entry_index = 0;                 // Into the result of ListSweeps.
  std::optional<size_t> recording_index;  // In a recording, the index among its topic's messages.
};

// Yields the sweeps of a sequence in order, with bounded memory. Not thread-safe.
class SequenceReader {
 public:
  virtual ~SequenceReader() = default;

  // Returns nullopt after the last sweep. After an error, the next call continues with the
  // following sweep.
  virtual absl::StatusOr<std::optional<LabeledSweep>> ReadNext() = 0;

  // The position of the last sweep that ReadNext returned.
  virtual SweepPosition position() const = 0;
};

// Reads `entries` in order. If the only entry is a recording, fails if that cannot be opened.
absl::StatusOr<std::unique_ptr<SequenceReader>> OpenSweeps(
    std::vector<SweepEntry> entries, const ReadOptions& options = {},
    const RecordingOptions& recording_options = {});

// ListSweeps followed by OpenSweeps.
absl::StatusOr<std::unique_ptr<SequenceReader>> OpenSequence(
    std::span<const std::filesystem::path> inputs, const ReadOptions& options = {},
    const RecordingOptions& recording_options = {});

}  // namespace anyview
