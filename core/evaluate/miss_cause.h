#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/cloud/point_cloud.h"
#include "core/recognize/find.h"

// Attributes an undetected object to a stage of FindObjects.
namespace anyview {

// In the order of the stages. The first cause that applies is reported.
enum class MissCause : uint8_t {
  kGround,        // At most half of the box's points are in clusters.
  kSplit,         // Under 2/3 of its clustered points are in one cluster, the dominant cluster.
  kMerged,        // Under 2/3 of the dominant cluster is in the box, or it matches another box.
  kRejected,      // The dominant cluster is unknown, or too small to be reported.
  kWrongClass,    // The dominant cluster is reported in another category.
  kLocalization,  // Its category is correct, but the center of its estimated box is too far away.
};

// Indexed by MissCause. The names are JSON keys.
inline constexpr auto kMissCauseNames = std::to_array<std::string_view>(
    {"ground", "split", "merged", "rejected", "wrong_class", "localization"});

// The margin in metres that is added to a labelled footprint, to allow for annotation error.
inline constexpr double kMatchMargin = 0.5;

// The outcome of matching for one cluster.
struct ClusterOutcome {
  bool is_reported = false;
  bool is_matched = false;
  int category = -1;  // Negative if its label has no category.
};

// Returns the number of returns of `cloud` in `box`, which is in the frame of `scene`.
size_t CountPointsInBox(const PointCloud& cloud, const Scene& scene, const Box& box);

// `box` is in the frame of `scene`, and no reported cluster matches it. `outcomes` has one element
// for each of scene.clusters.
MissCause DiagnoseMiss(const PointCloud& cloud, const Scene& scene,
                       std::span<const ClusterOutcome> outcomes, const Box& box, int category);

// Maps the rows of a sweep to the frame of its scene. `cloud` must outlive the object.
class ScenePoints {
 public:
  ScenePoints(const PointCloud& cloud, const Scene& scene)
      : cloud_(cloud), rotation_(scene.pose.orientation), translation_(scene.pose.position) {}

  Vec3 operator[](size_t row) const {
    return rotation_(cloud_.points[row] + cloud_.origin) + translation_;
  }

 private:
  const PointCloud& cloud_;
  Rotation rotation_;
  Vec3 translation_;
};

}  // namespace anyview
