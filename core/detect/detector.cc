#include "core/detect/detector.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "core/base/sort.h"
#include "core/base/stage_timer.h"
#include "core/ml/scores.h"

namespace anyview {
namespace {

// Sets per forward pass, which keeps the inputs in the second-level cache.
constexpr size_t kInferenceBatchSize = 64;
constexpr double kDuplicateIou = 0.5;
// A predicted box replaces fewer proposals, so that a wrong one does not confirm itself.
constexpr double kExpectedDuplicateIou = 0.7;
constexpr size_t kMinExpectedVoxelCount = 3;
// A detection is suppressed if better ones cover this fraction of its footprint or of its voxels.
constexpr double kMaxFootprintOverlap = 0.4;
constexpr double kMaxSharedVoxelFraction = 0.5;
// A detection takes the rest of its cluster that is in line with it if it has most of the cluster's
// voxels, or if it has some and nearly all the others are in line: a dense face just outside its
// box.
constexpr double kMajorityClusterShare = 0.6;
constexpr double kMinClusterShare = 0.25;
constexpr double kMinAlignedShare = 0.95;
constexpr float kMaxScatterObjectness = 0.3F;
constexpr uint32_t kNoOwner = ~0U;

void SortByObjectness(std::vector<Candidate>& candidates) {
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::objectness);
}

double ComputeFootprintArea(const Box& box) { return box.size.x * box.size.y; }

// Finds overlapping boxes among many, with a grid that lists the boxes near each 8 m cell.
class BoxIndex {
 public:
  void Insert(const Box& box) {
    ForEachCell(box, [&](std::vector<Box>& boxes) { boxes.push_back(box); });
  }

  template <typename Predicate>
  bool AnyNearby(const Box& box, Predicate predicate) {
    bool found = false;
    ForEachCell(box, [&](const std::vector<Box>& boxes) {
      found = found || std::ranges::any_of(boxes, predicate);
    });
    return found;
  }

 private:
  template <typename Visitor>
  void ForEachCell(const Box& box, Visitor visit) {
    const double radius = (box.size.x + box.size.y) / 2;
    const auto get_cell = [](double coordinate) { return static_cast<int>(coordinate / 8 + 1024); };
    for (int y = get_cell(box.centre.y - radius); y <= get_cell(box.centre.y + radius); ++y) {
      for (int x = get_cell(box.centre.x - radius); x <= get_cell(box.centre.x + radius); ++x)
        visit(cells_[std::pair(x, y)]);
    }
  }

  absl::flat_hash_map<std::pair<int, int>, std::vector<Box>> cells_;
};

// Rain or spray that is attached to no surface.
bool IsNoisePillar(const ProposedSweep& sweep, uint32_t pillar) {
  const Partition& clusters = sweep.hierarchy.clusters;
  return sweep.grid.pillars()[pillar].is_sparse &&
         clusters[clusters.GetSetIndex(pillar)].size() == 1;
}

// Near the sensor a surface gives several returns in a voxel, and rain or spray gives one. An
// improbable box must not gather such returns into an object.
bool IsScatter(const PillarGrid& grid, const Candidate& candidate,
               std::span<const uint32_t> voxels) {
  return candidate.objectness() < kMaxScatterObjectness &&
         Length(candidate.box.centre) < PillarGrid::kMaxSparseRange &&
         2 * grid.CountPoints(voxels) < 3 * voxels.size();
}

// Adds a candidate for each of the `expected` boxes that has voxels, and removes its duplicates.
void AddExpectedCandidates(const PillarGrid& grid, std::span<const Box> expected,
                           std::vector<Candidate>& candidates) {
  BoxIndex index;
  std::vector<Candidate> added;
  std::vector<uint32_t> pillars;
  for (const Box& box : expected) {
    pillars.clear();
    ForEachVoxelIn(grid, box, [&](uint32_t pillar, uint32_t) { pillars.push_back(pillar); });
    if (pillars.size() < kMinExpectedVoxelCount) continue;
    index.Insert(box);
    added.push_back({.box = box, .pillar = pillars[pillars.size() / 2]});
  }
  std::erase_if(candidates, [&](const Candidate& candidate) {
    return index.AnyNearby(candidate.box, [&](const Box& box) {
      return ComputeFootprintIou(candidate.box, box) > kExpectedDuplicateIou;
    });
  });
  candidates.insert(candidates.end(), added.begin(), added.end());
}

// Greedy non-maximum suppression. Fills `owners` with each voxel's detection, or kNoOwner.
std::vector<Detection> SuppressOverlaps(const ProposedSweep& sweep,
                                        std::vector<Candidate> candidates,
                                        std::vector<uint32_t>& owners) {
  SortByObjectness(candidates);
  std::vector<Detection> detections;
  BoxIndex index;
  for (Candidate& candidate : candidates) {
    const Box box = candidate.box;
    const bool contains_sensor = BoxTester(box).FootprintContains({}) &&
                                 box.centre.z + box.size.z / 2 > -1 && !sweep.leveled.is_map;
    if (contains_sensor || index.AnyNearby(box, [&](const Box& other) {
          return ComputeFootprintOverlap(box, other) >
                 kMaxFootprintOverlap *
                     std::min(ComputeFootprintArea(box), 2 * ComputeFootprintArea(other));
        }))
      continue;
    std::vector<uint32_t> voxels;
    double voxel_count = 0;
    ForEachVoxelIn(sweep.grid, AddBoxTolerance(box), [&](uint32_t pillar, uint32_t voxel) {
      if (sweep.is_mount_pillar[pillar] != 0 || IsNoisePillar(sweep, pillar)) return;
      ++voxel_count;
      if (owners[voxel] == kNoOwner) voxels.push_back(voxel);
    });
    if (static_cast<double>(voxels.size()) <= (1 - kMaxSharedVoxelFraction) * voxel_count ||
        IsScatter(sweep.grid, candidate, voxels))
      continue;
    for (const uint32_t voxel : voxels) owners[voxel] = detections.size();
    index.Insert(box);
    detections.push_back({std::move(candidate), std::move(voxels)});
  }
  return detections;
}

// An estimated box can be too short or too low. The rest of its cluster would then be reported as a
// separate object.
void AbsorbClusterRemainders(const ProposedSweep& sweep, std::vector<uint32_t>& owners,
                             std::span<Detection> detections) {
  const Partition& clusters = sweep.hierarchy.clusters;
  for (uint32_t d = 0; d < detections.size(); ++d) {
    Detection& detection = detections[d];
    Box extended = ExpandFootprint(detection.box, 0.15 * detection.box.size.y + 0.15);
    extended.size = extended.size + Vec3{detection.box.size.x, 0, 0.6 * detection.box.size.z};
    const BoxTester tester(extended);
    const auto cluster = clusters[clusters.GetSetIndex(detection.pillar)];
    // These two tests bound the work by the size of the detection. Each pillar has a voxel.
    if (static_cast<double>(detection.voxels.size()) <
        kMinClusterShare * static_cast<double>(cluster.size()))
      continue;
    double voxel_count = 0;
    for (const uint32_t index : cluster)
      voxel_count +=
          sweep.grid.pillars()[index].voxel_end - sweep.grid.pillars()[index].voxel_begin;
    if (static_cast<double>(detection.voxels.size()) < kMinClusterShare * voxel_count) continue;
    double owned_count = 0;
    std::vector<uint32_t> remainder;
    for (const uint32_t index : cluster) {
      const Pillar& pillar = sweep.grid.pillars()[index];
      for (uint32_t v = pillar.voxel_begin; v < pillar.voxel_end; ++v) {
        owned_count += owners[v] == d ? 1 : 0;
        if (owners[v] == kNoOwner && tester.Contains(sweep.grid.voxels()[v].position()))
          remainder.push_back(v);
      }
    }
    const bool is_aligned =
        owned_count + static_cast<double>(remainder.size()) >= kMinAlignedShare * voxel_count;
    if (owned_count < (is_aligned ? kMinClusterShare : kMajorityClusterShare) * voxel_count)
      continue;
    for (const uint32_t voxel : remainder) owners[voxel] = d;
    detection.voxels.insert(detection.voxels.end(), remainder.begin(), remainder.end());
    Sort(detection.voxels);
  }
}

}  // namespace

void Detector::ScoreRegions(const PointNetwork& network, std::span<Candidate> candidates) {
  for (size_t first = 0; first < regions_.size(); first += kInferenceBatchSize) {
    const size_t count = std::min(kInferenceBatchSize, regions_.size() - first);
    batch_.Clear();
    for (const Region& region : std::span(regions_).subspan(first, count))
      AppendRegion(region, batch_);
    const std::span<const float> outputs = RunPointNetwork(network, batch_, activations_);
    for (size_t i = 0; i < count; ++i) {
      const std::span<const float> row = outputs.subspan(i * network.output_size());
      Candidate& candidate = candidates[first + i];
      candidate.box = regions_[first + i].frame.DecodeBox(row);
      candidate.probabilities =
          ComputeSoftmax(row.subspan(DetectorModel::kBoxOutputCount, class_count_ + 1), 1);
    }
  }
  regions_.clear();
}

std::vector<Candidate> Detector::ScoreProposals(const ProposedSweep& sweep) {
  RegionExtractor extractor(sweep);
  std::vector<Candidate> candidates(sweep.proposals.size());
  for (size_t i = 0; i < candidates.size(); ++i) {
    candidates[i].pillar = sweep.proposals[i][0];
    regions_.push_back(extractor.ExtractCluster(sweep.proposals[i]));
  }
  ScoreRegions(model_.proposal_network, candidates);
  return candidates;
}

std::vector<Candidate> Detector::SelectCandidates(std::span<const Candidate> proposals) const {
  std::vector<Candidate> candidates;
  for (const Candidate& proposal : proposals) {
    if (proposal.objectness() >= options_.min_proposal_objectness) candidates.push_back(proposal);
  }
  SortByObjectness(candidates);
  std::vector<Candidate> selected;
  BoxIndex index;
  for (Candidate& candidate : candidates) {
    const auto is_duplicate = [&](const Box& other) {
      return ComputeFootprintIou(candidate.box, other) > kDuplicateIou;
    };
    if (index.AnyNearby(candidate.box, is_duplicate)) continue;
    index.Insert(candidate.box);
    selected.push_back(std::move(candidate));
  }
  return selected;
}

std::vector<Candidate> Detector::RefineCandidates(const ProposedSweep& sweep,
                                                  std::span<const Candidate> candidates) {
  RegionExtractor extractor(sweep);
  std::vector<Candidate> refined;
  for (const Candidate& candidate : candidates) {
    std::optional<Region> region = extractor.ExtractBox(candidate.box);
    if (!region) continue;
    regions_.push_back(*std::move(region));
    refined.push_back({.pillar = candidate.pillar});
  }
  ScoreRegions(model_.refinement_network, refined);
  std::erase_if(refined, [&](const Candidate& candidate) {
    return !(candidate.objectness() >= options_.min_objectness);
  });
  return refined;
}

std::vector<Detection> Detector::Detect(const ProposedSweep& sweep,
                                        std::span<const Candidate> proposals,
                                        std::span<const Box> expected) {
  std::vector<Candidate> candidates = SelectCandidates(proposals);
  AddExpectedCandidates(sweep.grid, expected, candidates);
  StageTimer::EndStage("proposal network");
  std::vector<uint32_t> owners(sweep.grid.voxels().size(), kNoOwner);
  std::vector<Detection> detections =
      SuppressOverlaps(sweep, RefineCandidates(sweep, candidates), owners);
  AbsorbClusterRemainders(sweep, owners, detections);
  StageTimer::EndStage("refinement network");
  return detections;
}

}  // namespace anyview
