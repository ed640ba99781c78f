#include "core/detect/find_objects.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/stage_timer.h"
#include "core/base/status_macros.h"
#include "core/detect/cluster_builder.h"
#include "core/detect/detector.h"
#include "core/detect/fusion.h"
#include "core/detect/scene.h"
#include "core/detect/sweep_classification.h"
#include "core/recognize/session.h"

namespace anyview {
namespace {

// A verdict that prefers no class, for points that the classifier did not score.
Verdict MakeUnknownVerdict(const Model& model, const Cluster& cluster, UnknownReason reason) {
  Verdict verdict{.familiarity = std::numeric_limits<float>::lowest(),
                  .settled = true,
                  .final = true,
                  .points_used = cluster.rows.size(),
                  .model = model.name,
                  .model_version = model.version};
  verdict.MarkUnknown(reason);
  const float probability =
      model.classes.size() == 1 ? 0 : 1 / static_cast<float>(model.classes.size());
  for (const ObjectClass& object_class : model.classes)
    verdict.ranking.push_back({object_class.label, probability});
  return verdict;
}

// The only class of a model has a probability of 1 given an object, so it gets the objectness
// instead.
void SetRanking(const Model& model, const FusedScores& fused, Verdict& verdict) {
  const std::vector<float> probabilities = model.classes.size() == 1
                                               ? std::vector{std::min(fused.objectness, 0.99F)}
                                               : fused.class_probabilities;
  for (size_t c = 0; c < probabilities.size(); ++c)
    verdict.ranking[c] = {model.classes[c].label, probabilities[c]};
  std::ranges::stable_sort(verdict.ranking, std::greater(), &RankedClass::probability);
}

// Classifies the clusters of one sweep.
struct ClusterClassifier {
  const std::shared_ptr<const Model>& model;
  const PointCloud& sweep;
  const Pose& pose;
  const std::function<bool()>& cancelled;

  // An error that is specific to this cluster gives an unknown verdict. Any other one is returned.
  absl::StatusOr<Verdict> operator()(const Cluster& cluster) const {
    if (cancelled && cancelled()) return MakeError(reason::kCancelled, "the search was cancelled");
    absl::StatusOr<Verdict> verdict =
        Classify(model, CropForClassifier(*model, sweep, pose, cluster.rows));
    if (NeedsMorePoints(verdict.status()) || HasReason(verdict.status(), reason::kWrongScale))
      return MakeUnknownVerdict(*model, cluster, UnknownReason::kUnclassifiable);
    return verdict;
  }
};

// The reason why a cluster cannot be an object, whatever its shape; or kNone.
UnknownReason GetContextReason(const LeveledSweep& sweep, bool is_mount) {
  if (is_mount) return UnknownReason::kSensorMount;
  return sweep.may_be_upside_down ? UnknownReason::kUpsideDown : UnknownReason::kNone;
}

absl::StatusOr<Findings> ClassifyEveryCluster(const ProposedSweep& sweep, const Search& search,
                                              const ClusterClassifier& classify) {
  const Model& model = *classify.model;
  const Partition& clusters = sweep.hierarchy.clusters;
  ClusterBuilder builder(sweep.leveled, sweep.grid, search);
  for (size_t c = 0; c < clusters.size(); ++c) builder.AddPillars(clusters[c]);
  auto [scene, sources] = builder.Build();
  Findings findings{std::move(scene)};
  StageTimer::EndStage("boxes");
  for (size_t i = 0; i < sources.size(); ++i) {
    Cluster& cluster = findings.scene.clusters[i];
    ASSIGN_OR_RETURN(Verdict verdict, classify(cluster));
    const ObjectClass& object_class =
        *std::ranges::find(model.classes, verdict.label(), &ObjectClass::label);
    if (const UnknownReason reason =
            GetContextReason(sweep.leveled, sweep.is_mount_pillar[clusters[sources[i]][0]] != 0);
        reason != UnknownReason::kNone) {
      verdict.MarkUnknown(reason);
    } else if (cluster.rows.size() < kMinClassifiedPointCount) {
      verdict.MarkUnknown(UnknownReason::kTooFewPoints);
    } else if (!verdict.unknown && !model.traits().is_scale_invariant &&
               !HasPlausibleDimensions(cluster.box.size, cluster.clearance, object_class)) {
      verdict.MarkUnknown(UnknownReason::kImplausibleSize);
    }
    cluster.detection_score = verdict.unknown ? 0 : verdict.confidence();
    findings.verdicts.push_back(std::move(verdict));
  }
  return findings;
}

// Also sets the cluster's estimated box and detection score.
absl::StatusOr<Verdict> ClassifyDetection(const Detection& detection, const Vec3& sensor,
                                          const ClusterClassifier& classify, Cluster& cluster) {
  const Model& model = *classify.model;
  Verdict verdict = MakeUnknownVerdict(model, cluster, UnknownReason::kClutter);
  if (detection.objectness() >= kMinClassifiedObjectness) {
    ASSIGN_OR_RETURN(verdict, classify(cluster));
    verdict.points_used = cluster.rows.size();
  }
  const bool is_scored = verdict.views > 0;
  const FusedScores fused =
      FuseScores(model, detection.probabilities, is_scored ? &verdict : nullptr);
  SetRanking(model, fused, verdict);
  if (fused.objectness >= 0.5F) {
    verdict.unknown = false;
    verdict.unknown_reason = UnknownReason::kNone;
  } else if (!verdict.unknown || detection.objectness() < 0.5F) {
    verdict.MarkUnknown(UnknownReason::kClutter);
  }
  cluster.detection_score = fused.objectness * std::ranges::max(fused.class_probabilities);
  cluster.estimated_box = detection.box;
  cluster.estimated_box.centre = detection.box.centre + sensor;
  return verdict;
}

absl::StatusOr<Findings> DetectAndClassify(const ProposedSweep& sweep, const Search& search,
                                           const ClusterClassifier& classify) {
  const Model& model = *classify.model;
  Detector detector(*model.detector, model.classes.size());
  std::vector<Candidate> proposals;
  if (!sweep.leveled.may_be_upside_down) proposals = detector.ScoreProposals(sweep);
  const std::vector<Detection> detections = detector.Detect(sweep, proposals);

  // What no detection takes is reported as clutter, in the clusters of the default scale.
  const Partition& clusters = sweep.hierarchy.clusters;
  ClusterBuilder builder(sweep.leveled, sweep.grid, search);
  for (const Detection& detection : detections) builder.AddVoxels(detection.voxels);
  for (size_t c = 0; c < clusters.size(); ++c) builder.AddPillars(clusters[c]);
  auto [scene, sources] = builder.Build();
  Findings findings{std::move(scene)};
  std::vector<const Candidate*> cluster_proposals(clusters.size());
  for (size_t i = 0; i < proposals.size(); ++i) {
    const std::span<const uint32_t> pillars = sweep.proposals[i];
    const uint32_t c = clusters.GetSetIndex(pillars[0]);
    if (pillars.data() == clusters[c].data()) cluster_proposals[c] = &proposals[i];
  }
  StageTimer::EndStage("boxes");

  for (size_t i = 0; i < sources.size(); ++i) {
    Cluster& cluster = findings.scene.clusters[i];
    if (sources[i] < detections.size()) {
      ASSIGN_OR_RETURN(
          findings.verdicts.emplace_back(),
          ClassifyDetection(detections[sources[i]], sweep.leveled.sensor, classify, cluster));
      continue;
    }
    const size_t c = sources[i] - detections.size();
    const UnknownReason reason =
        GetContextReason(sweep.leveled, sweep.is_mount_pillar[clusters[c][0]] != 0);
    Verdict& verdict = findings.verdicts.emplace_back(MakeUnknownVerdict(
        model, cluster, reason == UnknownReason::kNone ? UnknownReason::kClutter : reason));
    if (const Candidate* proposal = cluster_proposals[c])
      SetRanking(model, FuseScores(model, proposal->probabilities, nullptr), verdict);
  }
  return findings;
}

}  // namespace

bool HasPlausibleDimensions(const Vec3& size, double clearance, const ObjectClass& object_class) {
  const Vec3& typical = object_class.dimensions;
  const double top = clearance + size.z;
  return size.x <= 2 * typical.x + 0.5 && size.y <= 2 * typical.y + 1 && top >= typical.z / 2 &&
         top <= 1.5 * typical.z + 1 && clearance <= std::max(1.2, typical.z);
}

absl::StatusOr<Findings> FindObjects(const std::shared_ptr<const Model>& model,
                                     const PointCloud& sweep, const Search& search,
                                     const Background& background,
                                     const std::function<bool()>& cancelled) {
  RETURN_IF_ERROR(Validate(search));
  ASSIGN_OR_RETURN(LeveledSweep leveled, LevelSweepForModel(*model, sweep, background));
  const ProposedSweep proposed(std::move(leveled), GetMaxProposalLength(*model));
  StageTimer::EndStage("clusters");
  const ClusterClassifier classify{model, sweep, proposed.leveled.scene.pose, cancelled};
  return (model->detector ? DetectAndClassify : ClassifyEveryCluster)(proposed, search, classify);
}

}  // namespace anyview
