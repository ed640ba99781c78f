#include "core/train/detector_samples.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace anyview {
namespace {

constexpr uint32_t kNoTarget = ~0U;

// 0 up to `low`, 1 from `high` on, and linear between.
float Ramp(double value, double low, double high) {
  return static_cast<float>(std::clamp((value - low) / (high - low), 0.0, 1.0));
}

// An IoU that tolerates errors of 10 to 20 cm, which would dominate that of a pedestrian's
// footprint.
double ComputeTolerantIou(const Box& a, const Box& b) {
  return ComputeFootprintIou(ExpandFootprint(a, 0.25), ExpandFootprint(b, 0.25));
}

Box PerturbBox(Box box, double strength, Random& random) {
  const Vec3 shift{random.SampleNormal(strength * (0.05 + 0.08 * box.size.x)),
                   random.SampleNormal(strength * (0.05 + 0.08 * box.size.y)), 0};
  box.centre = box.centre + YawRotation(box.heading)(shift);
  const double bottom = box.centre.z - box.size.z / 2;
  for (double* side : {&box.size.x, &box.size.y, &box.size.z})
    *side *= std::exp(random.SampleNormal(strength * 0.08));
  box.centre.z = bottom + box.size.z / 2;
  box.heading += random.SampleNormal(strength * (box.size.x < 1.3 * box.size.y ? 1 : 0.12));
  return NormalizeBox(box);
}

}  // namespace

TrainingSweep AugmentSweep(TrainingSweep sweep, Random& random) {
  const double yaw = Radians(random.SampleUniform(0, 360));
  const double scale = std::exp(random.SampleUniform(-0.08, 0.06));
  const double max_slope =
      random.SampleBernoulli(0.35) ? std::tan(Radians(random.SampleUniform(1, 8))) : kInfinity;
  // Removes bands of elevation, as the beams of an unknown sensor cannot be told apart.
  const double band_frequency =
      random.SampleBernoulli(0.2) ? 1 / Radians(random.SampleUniform(1.5, 3.5)) : 0;
  const double band_phase = band_frequency > 0 ? random.SampleUniform() : 0;
  const double dropout = random.SampleBernoulli(0.3) ? random.SampleUniform(0, 0.5) : 0;
  const double range_noise = random.SampleUniform(0, 0.03);

  const YawRotation rotation(yaw);
  std::vector<Vec3> points;
  points.reserve(sweep.cloud.size());
  ForEachReturn(sweep.cloud, [&](size_t, const Vec3& p) {
    const double inverse_range = 1 / (std::sqrt(p.x * p.x + p.y * p.y) + 1e-6);
    const double slope = p.z * inverse_range;
    const double band = slope * band_frequency + band_phase;
    if (slope > max_slope || band - std::floor(band) > 0.6 || random.SampleBernoulli(dropout))
      return;
    points.push_back(rotation(p) *
                     (scale + random.SampleUniform(-range_noise, range_noise) * inverse_range));
  });
  sweep.cloud = {.points = std::move(points)};
  for (TargetBox& target : sweep.targets) {
    Box& box = target.box;
    box = NormalizeBox({rotation(box.centre) * scale, box.size * scale, box.heading + yaw});
  }
  if (sweep.is_labeled) {
    sweep.is_labeled = [=, is_labeled = std::move(sweep.is_labeled)](const Vec3& p) {
      return is_labeled(rotation.ApplyInverse(p) * (1 / scale));
    };
  }
  return sweep;
}

SampleGenerator::SampleGenerator(const TrainingSweep& sweep, LeveledSweep leveled, float max_length)
    : sweep_(sweep),
      proposed_(std::move(leveled), max_length),
      leveling_(proposed_.leveled.scene.pose.orientation),
      targets_(sweep.targets),
      target_voxels_(targets_.size()) {
  for (size_t t = 0; t < targets_.size(); ++t) {
    Box& box = targets_[t].box = ToLeveledFrame(proposed_.leveled, targets_[t].box);
    ForEachVoxelIn(proposed_.grid, AddBoxTolerance(box),
                   [&](uint32_t, uint32_t voxel) { target_voxels_[t].push_back(voxel); });
  }
}

bool SampleGenerator::IsLabeled(const Vec3& position) const {
  return (!sweep_.is_labeled ||
          sweep_.is_labeled(leveling_.ApplyInverse(position + proposed_.leveled.sensor -
                                                   proposed_.leveled.scene.pose.position))) &&
         std::ranges::none_of(targets_, [&](const TargetBox& target) {
           return !target.class_index &&
                  BoxTester(ExpandFootprint(target.box, 0.5)).FootprintContains(position);
         });
}

std::vector<RegionSample> SampleGenerator::MakeProposalSamples() const {
  const PillarGrid& grid = proposed_.grid;
  std::vector<uint32_t> voxel_targets(grid.voxels().size(), kNoTarget);
  for (uint32_t t = 0; t < targets_.size(); ++t) {
    if (!targets_[t].class_index) continue;
    for (const uint32_t voxel : target_voxels_[t]) {
      // Where boxes overlap, the voxel goes to the nearer centre.
      const auto get_distance = [&](uint32_t target) {
        return Length(targets_[target].box.centre - grid.voxels()[voxel].position());
      };
      uint32_t& owner = voxel_targets[voxel];
      if (owner == kNoTarget || get_distance(t) < get_distance(owner)) owner = t;
    }
  }
  RegionExtractor extractor(proposed_);
  std::vector<RegionSample> samples;
  for (const std::span<const uint32_t> proposal : proposed_.proposals) {
    const Pillar& middle = grid.pillars()[proposal[proposal.size() / 2]];
    if (!IsLabeled({middle.x, middle.y, middle.ground_z})) continue;
    std::map<uint32_t, double> shared_counts;
    double voxel_count = 0;
    for (const uint32_t index : proposal) {
      const Pillar& pillar = grid.pillars()[index];
      voxel_count += pillar.voxel_end - pillar.voxel_begin;
      for (uint32_t v = pillar.voxel_begin; v < pillar.voxel_end; ++v) {
        if (voxel_targets[v] != kNoTarget) ++shared_counts[voxel_targets[v]];
      }
    }
    RegionSample& sample = samples.emplace_back(RegionSample{extractor.ExtractCluster(proposal)});
    if (shared_counts.empty()) continue;
    const auto [t, shared_count] = *std::ranges::max_element(
        shared_counts, {}, [](const auto& entry) { return entry.second; });
    // A part or a merged cluster still counts, as the second stage can recover the object from it.
    sample.objectness =
        Ramp(shared_count / voxel_count, 0.25, 0.7) *
        Ramp(shared_count / static_cast<double>(target_voxels_[t].size()), 0.1, 0.5);
    sample.class_index = *targets_[t].class_index;
    sample.box_weight = sample.objectness;
    sample.box_code = sample.region.frame.EncodeBox(targets_[t].box);
  }
  return samples;
}

std::optional<RegionSample> SampleGenerator::MakeBoxSample(RegionExtractor& extractor,
                                                           const Box& box) const {
  if (!IsLabeled(box.centre)) return std::nullopt;
  std::optional<Region> region = extractor.ExtractBox(box);
  if (!region) return std::nullopt;
  RegionSample sample{*std::move(region)};
  double best_iou = 0;
  for (size_t t = 0; t < targets_.size(); ++t) {
    const double iou = ComputeTolerantIou(box, targets_[t].box);
    if (iou <= best_iou || !targets_[t].class_index || target_voxels_[t].empty()) continue;
    best_iou = iou;
    sample.class_index = *targets_[t].class_index;
    sample.objectness = Ramp(iou, 0.15, 0.4);
    sample.box_weight = Ramp(iou, 0.1, 0.3);
    sample.box_code = sample.region.frame.EncodeBox(targets_[t].box);
  }
  return sample;
}

std::vector<RegionSample> SampleGenerator::MakeRefinementSamples(const DetectorModel& model,
                                                                 size_t class_count,
                                                                 Random& random) const {
  Detector detector(model, class_count);
  std::vector<Candidate> candidates = detector.ScoreProposals(proposed_);
  // On new data the first stage passes more clutter than on its own training data.
  for (Candidate& candidate : candidates) {
    const float odds = candidate.objectness() / (candidate.probabilities[0] + 1e-6F) *
                       static_cast<float>(std::exp(random.SampleUniform(0, 2)));
    candidate.probabilities[0] = 1 / (1 + odds);
  }
  std::vector<Box> boxes;
  for (const Candidate& candidate : detector.SelectCandidates(candidates))
    boxes.push_back(PerturbBox(candidate.box, 0.4, random));
  for (size_t t = 0; t < targets_.size(); ++t) {
    if (targets_[t].class_index && target_voxels_[t].size() >= 8)
      boxes.push_back(PerturbBox(targets_[t].box, 1.3, random));
  }
  RegionExtractor extractor(proposed_);
  std::vector<RegionSample> samples;
  for (const Box& box : boxes) {
    if (std::optional<RegionSample> sample = MakeBoxSample(extractor, box))
      samples.push_back(*std::move(sample));
  }
  return samples;
}

}  // namespace anyview
