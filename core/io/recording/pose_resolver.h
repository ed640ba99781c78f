#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/io/recording/message_source.h"
#include "core/io/recording/recording_options.h"
#include "core/io/recording/ros_messages.h"
#include "core/io/recording/transform_tree.h"

namespace anyview {

// Where a recording's poses come from.
struct PoseSource {
  std::string frame;           // The fixed frame.
  std::string odometry_topic;  // Empty if the poses come from tf alone.
};

// Computes the sensor's pose at each sweep from tf and odometry, by the rules in
// docs/recordings.md. Times are in seconds.
class PoseResolver {
 public:
  // `mount` is the sensor's pose on the platform, if tf lacks it. `transforms` has the static
  // transforms that are known already.
  static absl::StatusOr<std::unique_ptr<PoseResolver>> Create(std::span<const Topic> topics,
                                                              const std::string& cloud_topic,
                                                              RecordingOptions options,
                                                              const std::optional<Pose>& mount,
                                                              TransformTree transforms);

  // The topics to pass to AddMessage.
  const std::vector<Topic>& topics() const { return topics_; }

  // Skips a transform that is not finite or has no unit quaternion, as tf does.
  void AddMessage(size_t topic_index, std::span<const TransformMessage> transforms,
                  double log_time);

  // Whether later messages cannot change the result of ComputePose.
  bool IsComplete(const RosHeader& sweep, double log_time);

  // Returns nullopt if no source is requested or evident, and MISSING_TRANSFORM if the source has
  // no pose for this sweep. If the source is still open, it is chosen from the messages so far.
  absl::StatusOr<std::optional<Pose>> ComputePose(const RosHeader& sweep, double log_time);

  const std::optional<PoseSource>& source() const { return source_; }
  const TransformTree& transforms() const { return transforms_; }

 private:
  struct Odometry {
    bool has_messages = false;
    std::string frame;
    std::string child_frame;
    PoseHistory history;
  };

  PoseResolver() = default;

  void Notify(const std::string& notice) const;
  // The indices of the odometry topics that, with tf, connect `sensor_frame` to `frame`. An empty
  // `frame` stands for each topic's own.
  std::vector<size_t> ListConnectedOdometry(const std::string& frame,
                                            const std::string& sensor_frame) const;
  void SetSource(const std::string& frame, std::optional<size_t> odometry_index);
  // Whether later messages cannot change the result of ChooseSource.
  bool IsSourceEvident(const std::string& sensor_frame);
  absl::Status ChooseSource(const RosHeader& sweep, double log_time);
  absl::Status ChooseRequestedSource(const std::string& sensor_frame);
  void InferSource(const std::string& sensor_frame);
  void CheckClocks(const RosHeader& sweep, double log_time);
  std::optional<TransformChain> FindOdometryChain(const Odometry& odometry,
                                                  const std::string& frame,
                                                  const std::string& sensor_frame) const;
  // Returns null if `sensor_frame` is not connected to the source's frame.
  const TransformChain* GetChain(const std::string& sensor_frame);
  double GetLookupTime(const RosHeader& sweep, double log_time) const;

  RecordingOptions options_;
  std::vector<Topic> topics_;  // The odometry topics come first, then those of tf.
  std::vector<Odometry> odometry_;
  TransformTree transforms_;
  PoseHistory mount_;
  bool uses_mount_ = false;

  // The sensor's frame and the number of edges and odometry topics, when no source was evident.
  std::optional<std::pair<std::string, size_t>> evidence_key_;
  bool is_source_chosen_ = false;
  std::optional<PoseSource> source_;
  std::optional<size_t> odometry_index_;
  // If set, the sweeps are on another clock than the poses, and their log times plus this are used.
  std::optional<double> clock_offset_;

  std::optional<TransformChain> chain_;
  std::optional<std::pair<std::string, size_t>> chain_key_;  // The sensor's frame and edge count.
};

}  // namespace anyview
