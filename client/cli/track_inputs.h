#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <future>
#include <memory>
#include <optional>
#include <string>

#include "core/detect/leveled_sweep.h"
#include "core/io/sequence/sequence.h"
#include "core/track/track.h"

namespace anyview::cli {

// Reads the next sweep of another reader on a second thread, while the caller processes this one.
class ReadAheadReader final : public SequenceReader {
 public:
  explicit ReadAheadReader(std::unique_ptr<SequenceReader> reader) : reader_(std::move(reader)) {}

  absl::StatusOr<std::optional<LabeledSweep>> ReadNext() override;
  SweepPosition position() const override { return position_; }

 private:
  std::unique_ptr<SequenceReader> reader_;
  SweepPosition position_;
  // Declared last, since its destructor waits for the thread that uses reader_.
  std::future<absl::StatusOr<std::optional<LabeledSweep>>> next_;
};

struct InputSweep {
  size_t index = 0;       // Among all sweeps of the inputs, including unreadable ones.
  size_t read_index = 0;  // Of the ReadNext call. One error can stand for several sweeps.
  std::string file;
  Sweep sweep;  // Has one chunk.

  // Names the sweep in a message.
  std::string Describe() const;
  // Returns the points and their heights above the terrain, or none if they cannot be levelled.
  // `site_pose` is the tracker's SensorStatus::pose, and becomes the scene's.
  LeveledSweep Level(const Pose& site_pose) const;
};

// Converts the sweeps of a sequence into the input of a tracker.
class TrackInputs {
 public:
  // If `rate` is positive, a sweep's timestamp is its index divided by `rate`.
  TrackInputs(std::unique_ptr<SequenceReader> reader, double rate)
      : reader_(std::move(reader)), rate_(rate) {}

  // Returns nullopt after the last sweep. Reports and skips a sweep that is unreadable or lacks a
  // timestamp, and fails only if the inputs have no timestamps at all.
  absl::StatusOr<std::optional<InputSweep>> ReadNext();

 private:
  // Returns InputSweep::index of the sweep that was just read, after `error_count` errors.
  size_t AssignIndex(size_t error_count);

  ReadAheadReader reader_;
  double rate_;
  size_t read_count_ = 0;
  size_t next_index_ = 0;
  std::optional<size_t> recording_entry_;  // SweepPosition::entry_index of the latest recording.
  size_t recording_first_index_ = 0;
  bool has_timestamps_ = false;
};

}  // namespace anyview::cli
