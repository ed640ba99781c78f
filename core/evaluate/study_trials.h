#pragma once

#include "core/evaluate/study.h"

namespace anyview {

// Trains the classifiers, and fills study.baseline and study.experiments. objects[i]->shape must
// equal meshes[i], in world coordinates.
absl::Status RunTrials(std::span<const Example* const> objects, std::span<const Mesh> meshes,
                       const Execution& execution, Study& study);

// Returns the options for training `method` on the geometry of `sensor`, without its noise or
// subsampling.
TrainOptions MakeStudyTrainOptions(const StudyOptions& options, const SensorSpec& sensor,
                                   const std::string& method);

}  // namespace anyview
