#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "core/base/parallel.h"
#include "core/recognize/model.h"
#include "core/train/detector_samples.h"

namespace anyview {

struct DetectorFitOptions {
  std::span<const std::string> labels;
  float max_length = 0;  // See DetectorModel.
  uint64_t seed = 1;
  // Per stage: the number of sweeps that are drawn, and the number of optimizer steps. Memory does
  // not grow with either.
  size_t draw_count = 0;
  size_t step_count = 0;
  const Model* pretrained = nullptr;  // If set, training starts from its detector.
  // If that has every class, the result lies this fraction of the way from it to the trained
  // weights.
  float fine_tuned_fraction = 1;
};

// Returns the sweep of one draw in [0, draw_count), augmented. Called concurrently, and for each
// draw once per stage, with a different generator.
using SweepSampler = std::function<absl::StatusOr<TrainingSweep>(size_t draw, Random& random)>;

// Trains both networks. The result does not depend on the number of threads.
absl::StatusOr<DetectorModel> FitDetectorNetworks(const SweepSampler& draw_sweep,
                                                  const DetectorFitOptions& options,
                                                  const Execution& execution);

}  // namespace anyview
