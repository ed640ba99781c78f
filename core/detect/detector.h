#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/detect/proposals.h"
#include "core/detect/region.h"
#include "core/recognize/detector_model.h"

namespace anyview {

// One hypothesis of the detector.
struct Candidate {
  Box box;  // The whole object, in the leveled frame.
  // The probability of clutter, then that of each class.
  std::vector<float> probabilities;
  uint32_t pillar = 0;  // One of the pillars that it came from.

  float objectness() const { return 1 - probabilities[0]; }
};

struct Detection : Candidate {
  std::vector<uint32_t> voxels;  // Ascending, and not empty. No voxel is in two detections.
};

struct DetectorOptions {
  // Candidates below these probabilities are dropped after the first and the second stage.
  float min_proposal_objectness = 0.12F;
  float min_objectness = 0.1F;
};

// A two-stage detector. The first network scores each proposal and estimates its whole box. The
// second sees everything in and around that box, so it can reassemble an object from fragments and
// reject a part of something larger. Not thread-safe; `model` must outlive it.
class Detector {
 public:
  Detector(const DetectorModel& model, size_t class_count, const DetectorOptions& options = {})
      : model_(model), class_count_(class_count), options_(options) {}

  // The first stage: one candidate for each proposal, in order.
  std::vector<Candidate> ScoreProposals(const ProposedSweep& sweep);

  // The second stage and non-maximum suppression, on the result of ScoreProposals. The result is in
  // order of descending objectness. `expected` boxes, in the leveled frame, are refined too, in
  // place of the proposals that resemble them.
  std::vector<Detection> Detect(const ProposedSweep& sweep, std::span<const Candidate> proposals,
                                std::span<const Box> expected = {});

  // Keeps those that are worth refining: above the threshold, and without near duplicates.
  std::vector<Candidate> SelectCandidates(std::span<const Candidate> proposals) const;

 private:
  std::vector<Candidate> RefineCandidates(const ProposedSweep& sweep,
                                          std::span<const Candidate> candidates);
  // Runs `network` on regions_, and fills the box and the probabilities of each candidate.
  void ScoreRegions(const PointNetwork& network, std::span<Candidate> candidates);

  const DetectorModel& model_;
  size_t class_count_;
  DetectorOptions options_;
  std::vector<Region> regions_;
  PointSetBatch batch_;
  PointNetworkActivations activations_;
};

}  // namespace anyview
