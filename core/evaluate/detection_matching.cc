#include "core/evaluate/detection_matching.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace anyview {
namespace {

// `position` is in the sensor's frame.
bool IsInScoredRegion(const SweepInfo& info, const ScoringOptions& options, const Vec3& position) {
  return ComputeHorizontalLength(position) <= options.max_range &&
         IsInLabeledRegion(info, options.region, position);
}

// Returns the indices of the scored clusters: the reported ones first, each by descending score.
std::vector<uint32_t> RankClusters(const Scene& scene, std::span<const ClusterOutcome> outcomes) {
  std::vector<uint32_t> order;
  for (uint32_t i = 0; i < outcomes.size(); ++i) {
    if (outcomes[i].category >= 0 && HasDefaultMinPoints(scene.clusters[i])) order.push_back(i);
  }
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t i) {
    return std::pair(outcomes[i].is_reported, scene.clusters[i].detection_score);
  });
  return order;
}

bool IsWithinMatchMargin(const MatchableBox& box, const Vec3& position) {
  return BoxTester(ExpandFootprint(box.box, kMatchMargin)).FootprintContains(position);
}

// Sets detection_index in `boxes` and is_matched in `outcomes`.
std::vector<DetectionRecord> MatchClusters(const SweepInfo& info, const Scene& scene,
                                           const ScoringOptions& options,
                                           std::span<MatchableBox> boxes,
                                           std::span<ClusterOutcome> outcomes) {
  std::vector<DetectionRecord> detections;
  for (const uint32_t index : RankClusters(scene, outcomes)) {
    const Vec3& center = scene.clusters[index].estimated_box.centre;
    DetectionRecord detection{.category = outcomes[index].category,
                              .cluster_index = index,
                              .score = scene.clusters[index].detection_score,
                              .is_reported = outcomes[index].is_reported};
    if (MatchableBox* box = FindNearestUnmatchedBox(boxes, detection.category, center)) {
      box->detection_index = index;
      outcomes[index].is_matched = true;
      if (!box->target) continue;
      detection.range = box->target->range;
      detection.is_true_positive = true;
    } else {
      const std::optional<double> range =
          FindFalsePositiveRange(info, scene.pose, options, boxes, center);
      if (!range) continue;
      detection.range = *range;
    }
    detections.push_back(detection);
  }
  return detections;
}

}  // namespace

int Taxonomy::FindCategory(const std::string& label) const {
  const auto entry = category_by_label.find(label);
  return entry == category_by_label.end() ? -1 : entry->second;
}

Taxonomy MakeClassTaxonomy(const std::set<std::string>& labels) {
  Taxonomy taxonomy;
  for (const std::string& label : labels) {
    if (label == kIgnoreLabel) continue;
    taxonomy.category_by_label[label] = static_cast<int>(taxonomy.categories.size());
    taxonomy.categories.push_back(label);
  }
  return taxonomy;
}

Taxonomy MakeGroupTaxonomy() {
  return {.categories = {"vehicle", "pedestrian", "cyclist"},
          .category_by_label = {{"bus", 0},
                                {"car", 0},
                                {"truck", 0},
                                {"van", 0},
                                {"vehicle", 0},
                                {"pedestrian", 1},
                                {"person", 1},
                                {"cyclist", 2}}};
}

std::vector<MatchableBox> MakeMatchableBoxes(const LabeledSweep& sweep, const Scene& scene,
                                             const Taxonomy& taxonomy,
                                             const ScoringOptions& options) {
  std::vector<MatchableBox> boxes;
  for (const LabeledBox& labeled : sweep.info.boxes) {
    const auto box_index = static_cast<uint32_t>(boxes.size());
    MatchableBox& box = boxes.emplace_back();
    box.box = TransformBox(labeled.box, scene.pose);
    box.category = taxonomy.FindCategory(labeled.label);
    if (box.category < 0 || !IsInScoredRegion(sweep.info, options, labeled.box.centre)) continue;
    const size_t point_count =
        labeled.point_count ? *labeled.point_count : CountPointsInBox(sweep.cloud, scene, box.box);
    if (point_count < options.min_point_count) continue;
    box.target = TargetRecord{.category = box.category,
                              .box_index = box_index,
                              .point_count = point_count,
                              .range = ComputeHorizontalLength(labeled.box.centre)};
  }
  return boxes;
}

MatchableBox* FindNearestUnmatchedBox(std::span<MatchableBox> boxes, int category,
                                      const Vec3& position) {
  MatchableBox* nearest = nullptr;
  double min_distance = kInfinity;
  for (MatchableBox& box : boxes) {
    if (box.category != category || box.detection_index) continue;
    const double distance = ComputeHorizontalLength(box.box.centre - position);
    if (distance >= min_distance || !IsWithinMatchMargin(box, position)) continue;
    nearest = &box;
    min_distance = distance;
  }
  return nearest;
}

std::optional<double> FindFalsePositiveRange(const SweepInfo& info, const Pose& pose,
                                             const ScoringOptions& options,
                                             std::span<const MatchableBox> boxes,
                                             const Vec3& center) {
  const Vec3 position = Rotation(pose.orientation).ApplyInverse(center - pose.position);
  const bool is_ignored = std::ranges::any_of(boxes, [&](const MatchableBox& box) {
    return box.category < 0 && IsWithinMatchMargin(box, center);
  });
  if (is_ignored || !IsInScoredRegion(info, options, position)) return std::nullopt;
  return ComputeHorizontalLength(position);
}

SweepMatches MatchDetections(const LabeledSweep& sweep, const Findings& findings,
                             const Taxonomy& taxonomy, const ScoringOptions& options) {
  const Scene& scene = findings.scene;
  std::vector<ClusterOutcome> outcomes;
  for (size_t i = 0; i < scene.clusters.size(); ++i) {
    const Verdict& verdict = findings.verdicts[i];
    outcomes.push_back({.is_reported = !verdict.unknown && HasDefaultMinPoints(scene.clusters[i]),
                        .category = taxonomy.FindCategory(verdict.label())});
  }
  std::vector<MatchableBox> boxes = MakeMatchableBoxes(sweep, scene, taxonomy, options);
  SweepMatches matches{.detections = MatchClusters(sweep.info, scene, options, boxes, outcomes)};
  for (const MatchableBox& box : boxes) {
    if (!box.target) continue;
    TargetRecord& target = matches.targets.emplace_back(*box.target);
    if (!box.detection_index || !outcomes[*box.detection_index].is_reported) {
      target.miss_cause = DiagnoseMiss(sweep.cloud, scene, outcomes, box.box, box.category);
      continue;
    }
    const Box& estimate = scene.clusters[*box.detection_index].estimated_box;
    target.footprint_iou = ComputeFootprintIou(box.box, estimate);
    target.heading_error =
        std::abs(std::remainder(Degrees(box.box.heading - estimate.heading), 180));
  }
  return matches;
}

}  // namespace anyview
