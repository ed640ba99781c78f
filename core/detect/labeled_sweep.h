#pragma once

#include <cmath>
#include <numbers>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/cloud/box.h"
#include "core/cloud/point_cloud.h"

// A sweep and its ground truth, as read by core/io/sequence for training, evaluation and tracking.
namespace anyview {

// A box with this label marks a region whose contents are not known.
inline constexpr std::string_view kIgnoreLabel = "ignore";

struct LabeledBox {
  std::string label;   // UTF-8, and not empty.
  Box box;             // In the sensor's frame, with a finite position and a positive size.
  std::string track;   // Identifies the object across the sweeps of a sequence; empty if unknown.
  std::string source;  // "FILE: line N", for error messages.
  std::optional<size_t> point_count;  // The number of points in the box, if the annotation has it.
};

// A sector around the sensor, in radians from x towards y, with min <= max. It may span ±π.
struct AzimuthRange {
  double min = 0;
  double max = 0;

  // `point` is in the sensor's frame.
  bool Contains(const Vec3& point) const {
    const double offset = std::atan2(point.y, point.x) - (min + max) / 2;
    return std::abs(std::remainder(offset, 2 * std::numbers::pi)) <= (max - min) / 2;
  }
};

// Everything about a sweep except its points.
struct SweepInfo {
  std::string name;                 // The path of the sweep's file or recording.
  std::string source;               // "FILE: line N" of the row that lists the sweep, or empty.
  std::optional<double> timestamp;  // In seconds.
  std::optional<Pose> pose;         // Sensor to world; passes Validate.
  // Whether `boxes` lists every object. If false, the sweep provides no negative examples.
  bool is_labeled = false;
  // If set, objects are labelled only in this sector.
  std::optional<AzimuthRange> labeled_azimuths;
  std::vector<LabeledBox> boxes;
};

struct LabeledSweep {
  SweepInfo info;
  PointCloud cloud;  // In the sensor's frame, in metres with z up. cloud.pose is not set.
};

// A user's limits on where objects are labelled, in the sensor's frame. All of them apply.
struct LabeledRegion {
  double max_range = kInfinity;  // Horizontal, in metres.
  std::optional<AzimuthRange> azimuths;
  std::optional<Bounds> bounds;
};

// Whether `position`, in the sensor's frame, is within both `region` and info.labeled_azimuths.
bool IsInLabeledRegion(const SweepInfo& info, const LabeledRegion& region, const Vec3& position);

// Returns an error that names the source of the first box that is far outside the sweep's points.
// An object may be occluded or out of range, so the tolerance is the diagonal of their bounds, or
// 20 m.
absl::Status CheckBoxesAreNearSweep(const LabeledSweep& sweep);

}  // namespace anyview
