#include "client/cli/track_inputs.h"

#include <utility>

#include "client/cli/console.h"
#include "core/base/errors.h"

namespace anyview::cli {

absl::StatusOr<std::optional<LabeledSweep>> ReadAheadReader::ReadNext() {
  absl::StatusOr<std::optional<LabeledSweep>> sweep =
      next_.valid() ? next_.get() : reader_->ReadNext();
  position_ = reader_->position();
  if (!sweep.ok() || sweep->has_value())
    next_ = std::async(std::launch::async, &SequenceReader::ReadNext, reader_.get());
  return sweep;
}

std::string InputSweep::Describe() const { return fmt::format("{}: sweep {}", file, index); }

LeveledSweep InputSweep::Level(const Pose& site_pose) const {
  PointCloud cloud = sweep.chunks[0];
  cloud.pose = site_pose;
  return LevelSweep(cloud).value_or(LeveledSweep{.sensor = site_pose.position});
}

size_t TrackInputs::AssignIndex(size_t error_count) {
  const auto [entry_index, recording_index] = reader_.position();
  if (recording_index && std::exchange(recording_entry_, entry_index) != entry_index)
    recording_first_index_ = next_index_;
  const size_t index =
      recording_index ? recording_first_index_ + *recording_index : next_index_ + error_count;
  next_index_ = index + 1;
  return index;
}

absl::StatusOr<std::optional<InputSweep>> TrackInputs::ReadNext() {
  size_t error_count = 0;
  while (true) {
    const size_t read_index = read_count_++;
    absl::StatusOr<std::optional<LabeledSweep>> sweep = reader_.ReadNext();
    if (!sweep.ok()) {
      ReportError(sweep.status());
      ++error_count;
      continue;
    }
    if (!sweep->has_value()) return std::nullopt;
    const size_t index = AssignIndex(std::exchange(error_count, 0));
    auto& [info, cloud] = **sweep;
    if (rate_ > 0) info.timestamp = static_cast<double>(index) / rate_;
    if (!info.timestamp) {
      // One empty cell in the first row of a sweeps.csv does not imply that all are empty.
      if (!has_timestamps_ && (info.source.empty() || index > 0)) {
        return InvalidArgumentError(
            "{} has no timestamp: give the number of sweeps per second with --rate", info.name);
      }
      ReportError(info.source.empty() ? info.name : info.source,
                  InvalidArgumentError("the sweep has no timestamp"));
      continue;
    }
    has_timestamps_ = true;
    InputSweep input{index, read_index, std::move(info.name), {.timestamp = *info.timestamp}};
    cloud.pose = info.pose;
    input.sweep.chunks.push_back(std::move(cloud));
    return input;
  }
}

}  // namespace anyview::cli
