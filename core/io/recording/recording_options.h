#pragma once

#include <functional>
#include <string>

namespace anyview {

// Selects the sweeps and the poses of a recording. An empty field is inferred: see
// docs/recordings.md.
struct RecordingOptions {
  bool requests_poses() const { return !frame.empty() || !odometry_topic.empty(); }

  std::string topic;           // The PointCloud2 topic.
  std::string frame;           // The fixed frame that poses refer to.
  std::string odometry_topic;  // A topic with the platform's pose.
  bool ignore_poses = false;
  // If set, receives one sentence for each inference or assumption about the poses.
  std::function<void(const std::string& notice)> on_notice;
};

}  // namespace anyview
