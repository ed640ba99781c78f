#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "core/detect/labeled_sweep.h"
#include "core/io/recording/recording_reader.h"

namespace anyview {

// The sweeps of one recording, of which all have a pose or none has. Errors and notices start with
// the recording's path.
class RecordingSequence {
 public:
  // `static_transforms` are those of the preceding recording: only the first of a series of split
  // ROS 1 bags has tf_static.
  static absl::StatusOr<RecordingSequence> Open(const std::filesystem::path& path,
                                                const ReadOptions& read_options,
                                                RecordingOptions options,
                                                TransformTree static_transforms);

  // As SequenceReader::ReadNext. Adjacent sweeps that lack a pose are skipped, with one error.
  absl::StatusOr<std::optional<LabeledSweep>> ReadNext();

  // The index of the last sweep returned, among the messages of its topic.
  size_t sweep_index() const { return sweep_index_; }

  TransformTree CopyStaticTransforms() const {
    return reader_->poses().transforms().CopyStaticEdges();
  }

 private:
  RecordingSequence(std::string name, std::unique_ptr<RecordingReader> reader)
      : name_(std::move(name)), reader_(std::move(reader)) {}

  absl::StatusOr<std::optional<RecordedSweep>> ReadSweepWithPose();

  std::string name_;
  std::unique_ptr<RecordingReader> reader_;
  // The result that ended a run of skipped sweeps.
  std::optional<absl::StatusOr<std::optional<RecordedSweep>>> deferred_;
  size_t sweep_index_ = 0;
};

}  // namespace anyview
