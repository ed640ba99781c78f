#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "core/ml/scores.h"

namespace anyview {

// Maps classifier scores to the confidence and flags of a verdict.
struct Calibration {
  float inverse_temperature = 1;  // Temperature scaling; see ComputeSoftmax.
  float unknown_threshold = std::numeric_limits<float>::lowest();  // On normalized familiarity.
  // Sparse views have low familiarity regardless of class, so this baseline is subtracted: the
  // coefficients of a quadratic in log(cell_count) - 5.
  std::array<float, 3> familiarity_baseline{};

  // Map the scores of an incomplete view to the scale of complete views.
  float early_gain = 1;
  float early_offset = 0;
  std::vector<float> early_stopping_weights;  // If empty, no view settles early.

  // Subtracts the familiarity baseline for `cell_count`.
  Scores NormalizeFamiliarity(Scores scores, size_t cell_count) const;
  // Returns the scores of a view that may receive more points, given its normalized scores as a
  // complete view.
  Scores ComputeEarlyScores(const Scores& complete) const;
};

// The scores of an example that was excluded from the classifier's training set.
struct HeldOutScores {
  Scores scores;
  size_t label = 0;
  size_t cell_count = 0;
};

// Fits Calibration::familiarity_baseline by ridge regression. `held_out` must not be empty.
std::array<float, 3> FitFamiliarityBaseline(std::span<const HeldOutScores> held_out);

// Fits the maximum-likelihood inverse temperature, and sets unknown_threshold to the `unknown_rate`
// quantile of the familiarities.
Calibration FitCalibration(std::span<const HeldOutScores> held_out, double unknown_rate);

}  // namespace anyview
