#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/train/sweep_examples.h"
#include "core/train/train.h"

namespace anyview {

struct TrainingData {
  std::span<const Example* const> examples;  // Cut-out objects and meshes.
  // Within `region`, everything outside the sweeps' boxes is clutter.
  SweepSet sweeps;
  LabeledRegion region;
  // The examples and boxes with these labels are clutter, and not classes.
  std::vector<std::string> clutter_labels;
  // These classes also get examples from the procedural world, which must have kinds of that name.
  std::vector<std::string> simulated_labels;
};

struct DetectorTrainOptions {
  bool enabled = true;
  // If set, its detector's networks are the starting point, which shortens training.
  std::shared_ptr<const Model> pretrained;
  // A factor on the number of sweeps that are drawn and on the number of optimizer steps.
  double effort = 1;
};

// Trains a classifier with Train, and then a detector on the labelled sweeps and on simulated ones.
// Without sweeps, there is no detector if the method ignores scale or has editable classes, or if
// no class is between 0.4 and 30 m in size. The same arguments give the same model, with any thread
// count. A class whose boxes contain no points is reported to `on_skip` and left out.
absl::StatusOr<Model> TrainModel(const TrainingData& data, const TrainOptions& options,
                                 const DetectorTrainOptions& detector_options,
                                 const Execution& execution = {}, const SkipHandler& on_skip = {});

}  // namespace anyview
