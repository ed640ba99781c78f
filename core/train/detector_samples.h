#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "core/base/random.h"
#include "core/detect/detector.h"

namespace anyview {

// A ground-truth object in a training sweep.
struct TargetBox {
  Box box;
  // An index into the model's classes. Without one, the box marks a region that is ignored.
  std::optional<size_t> class_index;
};

// A sweep in which everything outside `targets` is clutter. The cloud and the boxes are in the
// sensor's frame, and the cloud has no pose.
struct TrainingSweep {
  PointCloud cloud;
  std::vector<TargetBox> targets;
  // Whether a position in the sensor's frame is in the labelled region. Unset if all positions are.
  std::function<bool(const Vec3&)> is_labeled;
};

// The same scene as another sensor might have recorded it: rotated, scaled, and with random beams,
// points or the top of the field of view removed.
TrainingSweep AugmentSweep(TrainingSweep sweep, Random& random);

// One input of a detector network, and its training target.
struct RegionSample {
  Region region;
  size_t class_index = 0;  // Meaningful only if one of the weights is positive.
  float objectness = 0;    // The target probability of the class; the rest goes to clutter.
  float box_weight = 0;
  RegionFrame::BoxCode box_code{};
};

// Converts a training sweep to samples for either network.
class SampleGenerator {
 public:
  // `leveled` is LevelSweep(sweep.cloud). `sweep` must outlive this object.
  SampleGenerator(const TrainingSweep& sweep, LeveledSweep leveled, float max_length);

  // One sample for each proposal in the labelled region.
  std::vector<RegionSample> MakeProposalSamples() const;

  // Samples for the boxes that the first stage of `model` selects, and for perturbed true boxes.
  std::vector<RegionSample> MakeRefinementSamples(const DetectorModel& model, size_t class_count,
                                                  Random& random) const;

 private:
  // Whether a position in the leveled frame is labelled and not in an ignored box.
  bool IsLabeled(const Vec3& position) const;
  std::optional<RegionSample> MakeBoxSample(RegionExtractor& extractor, const Box& box) const;

  const TrainingSweep& sweep_;
  ProposedSweep proposed_;
  Rotation leveling_;
  std::vector<TargetBox> targets_;                    // In the leveled frame.
  std::vector<std::vector<uint32_t>> target_voxels_;  // The voxels in each target's box.
};

}  // namespace anyview
