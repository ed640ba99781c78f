#include "core/train/calibrate.h"

#include <algorithm>
#include <cmath>

#include "core/base/sort.h"
#include "core/train/early_stopping_fit.h"

namespace anyview {
namespace {

// There are no negative examples to fit to, so the logistic function is anchored on quantiles of
// the held-out familiarity: odds of 1 at the 5th percentile, and of 19 at the median.
OneClassCalibration FitOneClassCalibration(std::span<const HeldOutScores> held_out) {
  std::vector<float> familiarities;
  familiarities.reserve(held_out.size());
  for (const HeldOutScores& sample : held_out) familiarities.push_back(sample.scores.familiarity);
  const float midpoint = ComputeQuantile(familiarities, 0.05);
  const float median = ComputeQuantile(std::move(familiarities), 0.5);
  return {midpoint, std::log(19.0F) / std::max(median - midpoint, 1e-4F)};
}

}  // namespace

void CalibrateFinalVerdicts(std::span<const HeldOutScores> held_out, double unknown_rate,
                            Model& model) {
  if (held_out.empty()) return;
  model.calibration = FitCalibration(held_out, unknown_rate);
  if (model.classes.size() == 1) model.one_class_calibration = FitOneClassCalibration(held_out);
}

void CalibrateWithEarlyStopping(std::vector<ValidationSample> samples, double unknown_rate,
                                Model& model) {
  if (samples.empty()) return;
  std::vector<HeldOutScores> complete_views(samples.size());
  std::ranges::transform(samples, complete_views.begin(), &ValidationSample::complete_view);
  const Calibration baseline{.familiarity_baseline = FitFamiliarityBaseline(complete_views)};
  std::vector<HeldOutScores> partial_views;
  for (size_t i = 0; i < samples.size(); ++i) {
    HeldOutScores& complete = complete_views[i];
    complete.scores =
        baseline.NormalizeFamiliarity(std::move(complete.scores), complete.cell_count);
    for (std::vector<ViewSnapshot>& snapshots : samples[i].snapshots) {
      for (ViewSnapshot& snapshot : snapshots) {
        snapshot.scores =
            baseline.NormalizeFamiliarity(std::move(snapshot.scores), snapshot.cell_count);
        partial_views.push_back({baseline.ComputeEarlyScores(snapshot.scores), complete.label});
      }
    }
  }
  CalibrateFinalVerdicts(complete_views, unknown_rate, model);
  Calibration& calibration = model.calibration;
  calibration.familiarity_baseline = baseline.familiarity_baseline;
  if (partial_views.empty()) return;
  const Calibration early = FitCalibration(partial_views, unknown_rate);
  calibration.early_gain = early.inverse_temperature / calibration.inverse_temperature;
  calibration.early_offset = calibration.unknown_threshold - early.unknown_threshold;
  calibration.early_stopping_weights = FitEarlyStoppingWeights(samples, calibration);
}

}  // namespace anyview
