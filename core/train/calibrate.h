#pragma once

#include <span>
#include <vector>

#include "core/recognize/model.h"
#include "core/train/validation_sample.h"

// Both functions set the calibration of `model`, whose `classes` must be set. Without any held-out
// data, they leave it unchanged.
namespace anyview {

// Calibrates the confidence and the unknown threshold. Open views never settle early.
void CalibrateFinalVerdicts(std::span<const HeldOutScores> held_out, double unknown_rate,
                            Model& model);

// Also fits the familiarity baseline, the scale of interim scores and the early stopping rule.
void CalibrateWithEarlyStopping(std::vector<ValidationSample> samples, double unknown_rate,
                                Model& model);

}  // namespace anyview
