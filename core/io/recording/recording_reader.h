#pragma once

#include <absl/status/statusor.h>

#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/io/cloud/read_options.h"
#include "core/io/recording/message_decoder.h"
#include "core/io/recording/pose_resolver.h"
#include "core/io/recording/recording_options.h"

// Recordings of ROS 1 and ROS 2: see docs/recordings.md. Error messages do not include the path.
namespace anyview {

// Whether `path` is a container file, a bag's metadata.yaml, or a directory that has container
// files, and either a metadata.yaml or no point files.
bool IsRecording(const std::filesystem::path& path);

// Returns the files that belong to the recording at `path`.
std::vector<std::filesystem::path> ListRecordingFiles(const std::filesystem::path& path);

absl::StatusOr<std::unique_ptr<MessageSource>> OpenRecording(const std::filesystem::path& path);

struct RecordedSweep {
  size_t index = 0;  // Among the messages of its topic.
  RosHeader header;  // A stamp of 0 is replaced by the log time.
  PointCloud cloud;  // As from ApplyReadOptions, with the recording's pose if there is one.
  // An error if the recording has poses, but none for this sweep.
  absl::Status pose_status;
};

// Yields the sweeps of one topic, with their poses. Not thread-safe.
class RecordingReader {
 public:
  // A sweep waits for its pose while the reader looks ahead, up to these limits.
  static constexpr double kMaxLookAheadSeconds = 5;
  static constexpr size_t kMaxLookAheadPointCount = 1 << 23;
  static constexpr size_t kMaxLookAheadSweepCount = 4096;

  // `static_transforms` are those of an earlier part of the same recording.
  static absl::StatusOr<std::unique_ptr<RecordingReader>> Create(
      std::unique_ptr<MessageSource> source, ReadOptions read_options, RecordingOptions options,
      TransformTree static_transforms = {});

  // Returns nullopt after the last sweep. After an error, the next call continues.
  absl::StatusOr<std::optional<RecordedSweep>> ReadNext();

  const Topic& topic() const { return topic_; }
  const PoseResolver& poses() const { return *poses_; }

 private:
  struct PendingSweep {
    absl::StatusOr<RecordedSweep> sweep;
    double log_time = 0;
  };

  RecordingReader() = default;

  bool IsFrontComplete();
  void ReadMessage();
  void AddSweep(absl::StatusOr<CloudMessage> message);

  std::optional<MessageDecoder> messages_;
  std::unique_ptr<PoseResolver> poses_;
  ReadOptions read_options_;
  Topic topic_;
  std::deque<PendingSweep> pending_;
  size_t pending_point_count_ = 0;
  size_t sweep_count_ = 0;
  double latest_log_time_ = 0;
  double latest_stamp_ = 0;
  bool has_pose_error_ = false;
  bool is_exhausted_ = false;
};

}  // namespace anyview
