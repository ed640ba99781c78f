#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/detect/proposals.h"
#include "core/recognize/model.h"
#include "core/track/sensor_state.h"
#include "core/track/track.h"

namespace anyview {

// Longer or higher clusters are not tracked.
inline constexpr double kMaxTrackedSize = 60;

// A detection, or a cluster that is not background.
struct Observation {
  Box box;  // In the site's frame.
  // The detector's: clutter, then each class. Empty if the detector did not produce it.
  std::vector<float> probabilities;
  std::vector<uint32_t> voxels;
  uint32_t point_count = 0;
  double clearance = 0;  // Of its lowest point above the ground, unless it is a detection.
};

// One sensor's part of a sweep. It changes no lasting state until Commit.
class SensorView {
 public:
  // `cloud` must outlive the view. `sensor` is the state before this sweep, and `time` is on the
  // tracker's clock. Fails with the errors of FindObjects.
  static absl::StatusOr<SensorView> Create(const Model& model, const PointCloud& cloud,
                                           const Sensor& sensor, double timestamp, double time);

  // Finds the objects. `predictions`, in the site's frame, are tried besides the clusters, so an
  // object that touches a wall or a neighbour stays whole.
  std::vector<Observation> Observe(const Model& model, const OccupancyGrid& background,
                                   std::span<const Box> predictions);

  // Returns a sample of the observation's points for the classifier.
  PointCloud CropPoints(const Model& model, const Observation& observation) const;

  // Returns the fraction, from 0 to 1, of `box` that the sensor would have seen an object in.
  double ComputeVisibility(const Box& box) const;

  // Stores the sensor's new state and learns its background, except in `classified` boxes. Call it
  // once, after Observe.
  void Commit(std::span<const Box> classified, Sensor& sensor);

  const SensorStatus& status() const { return status_; }
  const Vec3& position() const { return sweep_->leveled.sensor; }
  // Whether the site's frame is known to be at rest, so that velocities are over the ground.
  bool is_frame_at_rest() const;

 private:
  SensorView() = default;
  Box ToLeveledBox(Box box) const;
  std::vector<std::vector<uint32_t>> ClusterForeground(const OccupancyGrid& background) const;

  const PointCloud* cloud_ = nullptr;
  std::unique_ptr<ProposedSweep> sweep_;
  SensorState state_;
  SensorStatus status_;
  bool has_moved_ = false;           // By its pose, or by its ground.
  bool is_learning_ = false;         // This sweep updates the background.
  std::vector<Box> detected_boxes_;  // In the leveled frame.
};

}  // namespace anyview
