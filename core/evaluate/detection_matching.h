#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/detect/labeled_sweep.h"
#include "core/evaluate/miss_cause.h"
#include "core/recognize/find.h"

// Greedy matching of one sweep's detections to its labelled boxes: see docs/sweep-evaluation.md.
namespace anyview {

// The categories that are scored. A detection whose label has no category is dropped, and such a
// box is an ignore region.
struct Taxonomy {
  std::vector<std::string> categories;
  std::map<std::string, int> category_by_label;  // The values are indices into `categories`.

  // Returns -1 if `label` has no category.
  int FindCategory(const std::string& label) const;
};

// One category for each label except kIgnoreLabel.
Taxonomy MakeClassTaxonomy(const std::set<std::string>& labels);

// The categories vehicle, pedestrian and cyclist.
Taxonomy MakeGroupTaxonomy();

// Selects the targets: the labelled boxes that must be detected.
struct ScoringOptions {
  size_t min_point_count = 20;
  double max_range = 50;  // In metres, in the xy plane of the sensor's frame.
  LabeledRegion region;
};

struct TargetRecord {
  int category = 0;
  uint32_t box_index = 0;  // Into SweepInfo::boxes.
  size_t point_count = 0;
  double range = 0;
  std::optional<MissCause> miss_cause;  // Absent if a reported detection matches the target.
  // These two are set only if miss_cause is absent.
  double footprint_iou = 0;
  double heading_error = 0;  // In degrees, from 0 to 90.
};

struct DetectionRecord {
  int category = 0;
  uint32_t cluster_index = 0;  // Into Scene::clusters.
  double range = 0;            // Of its target, if it has one.
  float score = 0;
  bool is_true_positive = false;
  bool is_reported = false;  // Its verdict is not unknown.
};

struct SweepMatches {
  std::vector<TargetRecord> targets;
  // In matching order, without the detections that are neither true nor false positives.
  std::vector<DetectionRecord> detections;
};

inline double ComputeHorizontalLength(const Vec3& v) { return std::hypot(v.x, v.y); }

struct MatchableBox {
  Box box;  // In the scene's frame.
  int category = -1;
  std::optional<TargetRecord> target;
  std::optional<size_t> detection_index;  // Of the cluster or track that it is matched to.
};

// Returns one element for each box of the sweep. Of `scene`, only the pose is used.
std::vector<MatchableBox> MakeMatchableBoxes(const LabeledSweep& sweep, const Scene& scene,
                                             const Taxonomy& taxonomy,
                                             const ScoringOptions& options);

// Returns null if no unmatched box of `category` contains `position`, with the margin.
MatchableBox* FindNearestUnmatchedBox(std::span<MatchableBox> boxes, int category,
                                      const Vec3& position);

// Returns the range of an unmatched detection at `center`, or nullopt if it is not counted. `pose`
// maps the sensor's frame to that of `boxes` and `center`.
std::optional<double> FindFalsePositiveRange(const SweepInfo& info, const Pose& pose,
                                             const ScoringOptions& options,
                                             std::span<const MatchableBox> boxes,
                                             const Vec3& center);

// Whether a default Search returns the cluster. Smaller ones are used only to diagnose misses.
inline bool HasDefaultMinPoints(const Cluster& cluster) {
  return cluster.rows.size() >= Search{}.min_points;
}

// `findings` is the result of FindObjects on sweep.cloud.
SweepMatches MatchDetections(const LabeledSweep& sweep, const Findings& findings,
                             const Taxonomy& taxonomy, const ScoringOptions& options);

}  // namespace anyview
