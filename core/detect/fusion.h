#pragma once

#include <span>
#include <vector>

#include "core/recognize/model.h"
#include "core/recognize/verdict.h"

namespace anyview {

struct FusedScores {
  float objectness = 0;                    // The probability that it is an object of any class.
  std::vector<float> class_probabilities;  // Given that it is; in the order of the model's classes.
};

// Combines the detector's `probabilities` (clutter, then each class) with the classifier's
// `verdict` on the same points. `model` has a detector. `verdict` is null if the classifier was not
// run.
FusedScores FuseScores(const Model& model, std::span<const float> probabilities,
                       const Verdict* verdict);

}  // namespace anyview
