#include "core/io/sequence/recording_sequence.h"

#include <utility>

#include "core/base/errors.h"

namespace anyview {

absl::StatusOr<RecordingSequence> RecordingSequence::Open(const std::filesystem::path& path,
                                                          const ReadOptions& read_options,
                                                          RecordingOptions options,
                                                          TransformTree static_transforms) {
  if (options.on_notice) {
    options.on_notice = [path, on_notice = options.on_notice](const std::string& notice) {
      on_notice(fmt::format("{}: {}", path.string(), notice));
    };
  }
  absl::StatusOr<std::unique_ptr<MessageSource>> source = OpenRecording(path);
  if (!source.ok()) return AnnotateStatus(path.string(), source.status());
  absl::StatusOr<std::unique_ptr<RecordingReader>> reader = RecordingReader::Create(
      *std::move(source), read_options, std::move(options), std::move(static_transforms));
  if (!reader.ok()) return AnnotateStatus(path.string(), reader.status());
  return RecordingSequence(path.string(), *std::move(reader));
}

absl::StatusOr<std::optional<LabeledSweep>> RecordingSequence::ReadNext() {
  absl::StatusOr<std::optional<RecordedSweep>> next = ReadSweepWithPose();
  if (!next.ok()) return AnnotateStatus(name_, next.status());
  if (!next->has_value()) return std::nullopt;
  RecordedSweep& sweep = **next;
  sweep_index_ = sweep.index;
  return LabeledSweep{.info = {.name = name_,
                               .timestamp = sweep.header.stamp,
                               .pose = std::exchange(sweep.cloud.pose, std::nullopt)},
                      .cloud = std::move(sweep.cloud)};
}

absl::StatusOr<std::optional<RecordedSweep>> RecordingSequence::ReadSweepWithPose() {
  if (deferred_) return *std::exchange(deferred_, std::nullopt);
  const auto lacks_pose = [](const absl::StatusOr<std::optional<RecordedSweep>>& sweep) {
    return sweep.ok() && sweep->has_value() && !(*sweep)->pose_status.ok();
  };
  absl::StatusOr<std::optional<RecordedSweep>> first = reader_->ReadNext();
  if (!lacks_pose(first)) return first;
  const size_t first_index = (*first)->index;
  size_t last_index = first_index;
  while (lacks_pose(deferred_.emplace(reader_->ReadNext()))) last_index = (**deferred_)->index;
  return AnnotateStatus(last_index == first_index
                            ? fmt::format("skipped sweep {}", first_index)
                            : fmt::format("skipped sweeps {} to {}", first_index, last_index),
                        (*first)->pose_status);
}

}  // namespace anyview
