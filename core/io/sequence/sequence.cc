#include "core/io/sequence/sequence.h"

#include <iterator>
#include <utility>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/cloud/shape_file.h"
#include "core/io/files.h"
#include "core/io/natural_order.h"
#include "core/io/sequence/csv_sequence.h"
#include "core/io/sequence/kitti_sequence.h"
#include "core/io/sequence/recording_sequence.h"

namespace anyview {
namespace {

class EntrySequenceReader final : public SequenceReader {
 public:
  EntrySequenceReader(std::vector<SweepEntry> entries, ReadOptions options,
                      RecordingOptions recording_options)
      : entries_(std::move(entries)),
        options_(std::move(options)),
        recording_options_(std::move(recording_options)) {}

  absl::StatusOr<std::optional<LabeledSweep>> ReadNext() override {
    while (recording_ || next_index_ < entries_.size()) {
      if (recording_) {
        absl::StatusOr<std::optional<LabeledSweep>> sweep = recording_->ReadNext();
        if (!sweep.ok() || sweep->has_value()) return sweep;
        static_transforms_ = recording_->CopyStaticTransforms();
        recording_.reset();
      } else if (entries_[next_index_].is_recording) {
        RETURN_IF_ERROR(OpenNextRecording());
      } else {
        return LoadSweep(entries_[next_index_++], options_);
      }
    }
    return std::nullopt;
  }

  SweepPosition position() const override {
    return {next_index_ - 1, recording_ ? std::optional(recording_->sweep_index()) : std::nullopt};
  }

  absl::Status OpenNextRecording() {
    ASSIGN_OR_RETURN(recording_, RecordingSequence::Open(entries_[next_index_++].path, options_,
                                                         recording_options_, static_transforms_));
    return absl::OkStatus();
  }

 private:
  std::vector<SweepEntry> entries_;
  ReadOptions options_;
  RecordingOptions recording_options_;
  size_t next_index_ = 0;
  std::optional<RecordingSequence> recording_;  // Of entries_[next_index_ - 1].
  TransformTree static_transforms_;
};

}  // namespace

bool IsSequence(const std::filesystem::path& path) {
  return IsCsvSequence(path) || IsKittiSequence(path);
}

absl::StatusOr<std::vector<SweepEntry>> ListSequence(const std::filesystem::path& directory,
                                                     const ReadOptions& options) {
  if (IsCsvSequence(directory)) return ListCsvSequence(directory, options);
  if (IsKittiSequence(directory)) return ListKittiSequence(directory);
  return InvalidArgumentError(
      "{} is not a sequence: expected a directory that contains sweeps.csv, velodyne or "
      "training/velodyne",
      directory.string());
}

absl::StatusOr<std::vector<SweepEntry>> ListSweeps(std::span<const std::filesystem::path> inputs,
                                                   const ReadOptions& options) {
  std::vector<SweepEntry> entries;
  for (const std::filesystem::path& input : inputs) {
    if (IsSequence(input)) {
      ASSIGN_OR_RETURN(std::vector<SweepEntry> sequence, ListSequence(input, options));
      std::ranges::move(sequence, std::back_inserter(entries));
      continue;
    }
    if (IsRecording(input)) {
      entries.push_back({.path = input, .info = {.name = input.string()}, .is_recording = true});
      continue;
    }
    std::vector<std::filesystem::path> files = ListFiles(input, HasShapeExtension);
    SortInNaturalOrder(files);
    if (files.empty())
      return InvalidArgumentError("{} contains no point files or sweeps.csv", input.string());
    for (const std::filesystem::path& file : files)
      entries.push_back({.path = file, .info = {.name = file.string()}});
  }
  return entries;
}

absl::StatusOr<LabeledSweep> LoadSweep(const SweepEntry& entry, const ReadOptions& options) {
  ReadOptions file_options = options;
  if (file_options.stride == 0) file_options.stride = entry.stride;
  // With a pose in the entry, the points are in the sensor's frame by definition.
  if (entry.info.pose) file_options.sensor.reset();
  absl::StatusOr<Shape> shape = ReadShape(entry.path, file_options);
  if (shape.ok() && shape->is_mesh()) shape = InvalidArgumentError("expected a sweep, got a mesh");
  if (!shape.ok()) {
    const absl::Status status = AnnotateStatus(entry.path.string(), shape.status());
    return entry.info.source.empty() ? status : AnnotateStatus(entry.info.source, status);
  }
  LabeledSweep sweep{.info = entry.info, .cloud = std::move(shape->cloud)};
  if (!sweep.info.pose) sweep.info.pose = sweep.cloud.pose;
  sweep.cloud.pose.reset();
  return sweep;
}

absl::StatusOr<std::unique_ptr<SequenceReader>> OpenSweeps(
    std::vector<SweepEntry> entries, const ReadOptions& options,
    const RecordingOptions& recording_options) {
  const bool is_one_recording = entries.size() == 1 && entries.front().is_recording;
  auto reader =
      std::make_unique<EntrySequenceReader>(std::move(entries), options, recording_options);
  if (is_one_recording) RETURN_IF_ERROR(reader->OpenNextRecording());
  return reader;
}

absl::StatusOr<std::unique_ptr<SequenceReader>> OpenSequence(
    std::span<const std::filesystem::path> inputs, const ReadOptions& options,
    const RecordingOptions& recording_options) {
  ASSIGN_OR_RETURN(std::vector<SweepEntry> entries, ListSweeps(inputs, options));
  return OpenSweeps(std::move(entries), options, recording_options);
}

}  // namespace anyview
