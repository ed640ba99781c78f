#include "core/io/recording/recording_reader.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/cloud/shape_file.h"
#include "core/io/files.h"
#include "core/io/recording/bag_directory.h"
#include "core/io/recording/recording_file.h"
#include "core/io/recording/topic_selection.h"

namespace anyview {
namespace {

// Returns the directory that `path` stands for, or nullopt if it is a container file.
std::optional<std::filesystem::path> GetBagDirectory(const std::filesystem::path& path) {
  std::error_code ignored;
  if (is_directory(path, ignored)) return path;
  if (path.filename() != kBagMetadataFileName) return std::nullopt;
  return path.has_parent_path() ? path.parent_path() : ".";
}

}  // namespace

bool IsRecording(const std::filesystem::path& path) {
  const std::optional<std::filesystem::path> directory = GetBagDirectory(path);
  if (!directory)
    return HasRecordingExtension(path) || (!HasShapeExtension(path) && HasRecordingMagic(path));
  const std::vector<std::filesystem::path> files = ListFiles(*directory, HasRecordingExtension);
  std::error_code ignored;
  return std::ranges::any_of(files, HasRecordingExtension) &&
         (exists(*directory / kBagMetadataFileName, ignored) ||
          ListFiles(*directory, HasShapeExtension).empty());
}

std::vector<std::filesystem::path> ListRecordingFiles(const std::filesystem::path& path) {
  const std::optional<std::filesystem::path> directory = GetBagDirectory(path);
  if (!directory) return {path};
  std::vector<std::filesystem::path> files = ListFiles(*directory, HasRecordingExtension);
  files.push_back(*directory / kBagMetadataFileName);
  return files;
}

absl::StatusOr<std::unique_ptr<MessageSource>> OpenRecording(const std::filesystem::path& path) {
  const std::optional<std::filesystem::path> directory = GetBagDirectory(path);
  return directory ? OpenBagDirectory(*directory) : OpenRecordingFile(path);
}

absl::StatusOr<std::unique_ptr<RecordingReader>> RecordingReader::Create(
    std::unique_ptr<MessageSource> source, ReadOptions read_options, RecordingOptions options,
    TransformTree static_transforms) {
  const absl::StatusOr<Topic> topic = SelectCloudTopic(source->topics(), options.topic);
  if (!topic.ok()) {
    if (!FilterTopics(source->topics(), {MessageKind::kPointCloud2}).empty()) return topic.status();
    // Damage to the file may be why there are no clouds.
    source->SelectTopics({});
    const absl::Status damage = source->ReadNext().status();
    return damage.ok() ? topic.status() : AnnotateStatus(GetMessage(topic.status()), damage);
  }
  // A pose in `read_options` takes precedence over an inferred source.
  options.ignore_poses |= (read_options.pose || read_options.sensor) && !options.requests_poses();
  std::unique_ptr<RecordingReader> reader(new RecordingReader);
  ASSIGN_OR_RETURN(reader->poses_,
                   PoseResolver::Create(source->topics(), topic->name, std::move(options),
                                        read_options.pose, std::move(static_transforms)));
  std::vector<Topic> selection = reader->poses_->topics();
  selection.push_back(*topic);
  reader->messages_.emplace(std::move(source), std::move(selection), read_options.columns);
  reader->read_options_ = std::move(read_options);
  reader->topic_ = *topic;
  return reader;
}

absl::StatusOr<std::optional<RecordedSweep>> RecordingReader::ReadNext() {
  while (!is_exhausted_ && (pending_.empty() || !IsFrontComplete())) ReadMessage();
  if (pending_.empty()) return std::nullopt;
  PendingSweep front = std::move(pending_.front());
  pending_.pop_front();
  ASSIGN_OR_RETURN(RecordedSweep sweep, std::move(front.sweep));
  pending_point_count_ -= sweep.cloud.size();
  const absl::StatusOr<std::optional<Pose>> pose =
      poses_->ComputePose(sweep.header, front.log_time);
  sweep.pose_status = pose.status();
  if (!pose.ok() || pose->has_value()) {
    sweep.cloud.pose = pose.value_or(std::nullopt);
    sweep.cloud.origin = {};
  }
  return sweep;
}

bool RecordingReader::IsFrontComplete() {
  const auto& [sweep, log_time] = pending_.front();
  // Both clocks are checked, because converters write arbitrary log times.
  return !sweep.ok() || pending_point_count_ > kMaxLookAheadPointCount ||
         pending_.size() > kMaxLookAheadSweepCount ||
         latest_log_time_ - log_time > kMaxLookAheadSeconds ||
         std::abs(latest_stamp_ - sweep->header.stamp) > kMaxLookAheadSeconds ||
         poses_->IsComplete(sweep->header, log_time);
}

void RecordingReader::ReadMessage() {
  absl::StatusOr<std::optional<DecodedMessage>> next = messages_->ReadNext();
  if (!next.ok()) {
    pending_.push_back({next.status()});
    return;
  }
  is_exhausted_ = !next->has_value();
  if (is_exhausted_) return;
  auto& [topic_index, log_time, cloud, transforms] = **next;
  latest_log_time_ = log_time;
  if (cloud.valid()) {
    AddSweep(cloud.get());
  } else if (transforms.ok()) {
    poses_->AddMessage(topic_index, *transforms, log_time);
  } else if (!std::exchange(has_pose_error_, true)) {
    // These topics have hundreds of messages a second, so only the first error is reported.
    pending_.push_back({AnnotateStatus(poses_->topics()[topic_index].name, transforms.status())});
  }
}

void RecordingReader::AddSweep(absl::StatusOr<CloudMessage> message) {
  const size_t index = sweep_count_++;
  if (!message.ok()) {
    pending_.push_back({AnnotateStatus(fmt::format("sweep {}", index), message.status())});
    return;
  }
  auto& [header, cloud] = *message;
  if (header.stamp == 0) header.stamp = latest_log_time_;
  latest_stamp_ = header.stamp;
  pending_point_count_ += cloud.size();
  Shape shape = ApplyReadOptions({.shape = {.cloud = std::move(cloud)}}, read_options_);
  pending_.push_back(
      {RecordedSweep{index, std::move(header), std::move(shape.cloud)}, latest_log_time_});
}

}  // namespace anyview
