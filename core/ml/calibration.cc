#include "core/ml/calibration.h"

#include <cmath>
#include <vector>

#include "core/base/sort.h"
#include "core/ml/regression.h"

namespace anyview {
namespace {

float FitInverseTemperature(std::span<const HeldOutScores> held_out) {
  // Platt's label smoothing: n examples without an error only bound the error rate by about 1/n.
  const double label_smoothing = 1 / (static_cast<double>(held_out.size()) + 2);
  // The log-likelihood is concave in the inverse temperature, so bisect on its derivative's sign.
  double low = 1e-2;
  double high = 1e4;
  while (high > 1.01 * low) {
    const double midpoint = std::sqrt(low * high);
    double derivative = 0;
    for (const auto& [scores, label, cell_count] : held_out) {
      const auto probabilities = ComputeSoftmax(scores.classes, static_cast<float>(midpoint));
      for (size_t c = 0; c < probabilities.size(); ++c) {
        const double target = (c == label ? 1 - label_smoothing : 0) +
                              label_smoothing / static_cast<double>(probabilities.size());
        derivative += (target - probabilities[c]) * scores.classes[c];
      }
    }
    (derivative > 0 ? low : high) = midpoint;
  }
  return static_cast<float>(low);
}

float FitUnknownThreshold(std::span<const HeldOutScores> held_out, double unknown_rate) {
  std::vector<float> familiarities;
  familiarities.reserve(held_out.size());
  for (const HeldOutScores& example : held_out) familiarities.push_back(example.scores.familiarity);
  return ComputeQuantile(std::move(familiarities), unknown_rate);
}

std::vector<float> MakeLogPolynomialFeatures(size_t cell_count) {
  const float x = std::log(static_cast<float>(cell_count)) - 5;
  return {1, x, x * x};
}

}  // namespace

Scores Calibration::NormalizeFamiliarity(Scores scores, size_t cell_count) const {
  scores.familiarity -=
      ComputeDotProduct(familiarity_baseline, MakeLogPolynomialFeatures(cell_count));
  return scores;
}

Scores Calibration::ComputeEarlyScores(const Scores& complete) const {
  if (complete.early.empty()) return complete;
  Scores scores{.classes = complete.early};
  // Average with the complete-view scores, which determine the final verdict.
  for (size_t c = 0; c < complete.classes.size(); ++c)
    scores.classes[c] = early_gain * (complete.early[c] + complete.classes[c]) / 2;
  // A partial view is distant from all complete training views, so that term is down-weighted.
  scores.familiarity =
      complete.early[ArgMax(scores.classes)] + complete.familiarity / 4 + early_offset;
  return scores;
}

std::array<float, 3> FitFamiliarityBaseline(std::span<const HeldOutScores> held_out) {
  std::vector<std::vector<float>> inputs;
  std::vector<float> familiarities;
  for (const HeldOutScores& example : held_out) {
    inputs.push_back(MakeLogPolynomialFeatures(example.cell_count));
    // Only the distance term is normalized: a low class score is informative at any cell count.
    familiarities.push_back(example.scores.familiarity -
                            example.scores.classes[ArgMax(example.scores.classes)]);
  }
  const std::vector<float> weights = FitRidgeRegression(inputs, familiarities, 1);
  return {weights[0], weights[1], weights[2]};
}

Calibration FitCalibration(std::span<const HeldOutScores> held_out, double unknown_rate) {
  Calibration calibration;
  if (held_out.empty()) return calibration;
  calibration.inverse_temperature = FitInverseTemperature(held_out);
  if (unknown_rate > 0) calibration.unknown_threshold = FitUnknownThreshold(held_out, unknown_rate);
  return calibration;
}

}  // namespace anyview
