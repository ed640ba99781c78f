#pragma once

#include <span>
#include <vector>

#include "core/train/validation_sample.h"

namespace anyview {

// Returns EarlyStoppingRule weights under which, for every arrival pattern, at most 2% of the first
// settled labels of `samples` differ from the final label; or an empty vector if no sample can
// settle within that limit. `samples` is not empty.
std::vector<float> FitEarlyStoppingWeights(std::span<const ValidationSample> samples,
                                           const Calibration& calibration);

}  // namespace anyview
