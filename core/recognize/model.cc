#include "core/recognize/model.h"

#include <cmath>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/methods/common/validation.h"
#include "core/recognize/detector_model.h"
#include "core/recognize/early_stopping.h"

namespace anyview {
namespace {

absl::Status ValidatePositiveParameter(std::string_view name, float value) {
  if (std::isfinite(value) && value > 0) return absl::OkStatus();
  return InvalidArgumentError("{} must be finite and positive, got {}", name, value);
}

absl::Status ValidateFiniteParameter(std::string_view name, std::span<const float> values) {
  if (AreAllFinite(values)) return absl::OkStatus();
  return InvalidArgumentError("{} must be finite", name);
}

absl::Status ValidateEarlyStoppingWeights(const Model& model) {
  const std::vector<float>& weights = model.calibration.early_stopping_weights;
  if (weights.empty()) return absl::OkStatus();
  if (!model.method->supports_early_stopping()) {
    return InvalidArgumentError("calibration.early_stopping_weights must be empty for method '{}'",
                                model.method_name());
  }
  const size_t full_count = EarlyStoppingRule::GetClassWeightOffset(model.classes.size());
  if (weights.size() != EarlyStoppingRule::kSharedWeightCount && weights.size() != full_count) {
    return InvalidArgumentError(
        "calibration.early_stopping_weights must have {} or {} values, got {}",
        EarlyStoppingRule::kSharedWeightCount, full_count, weights.size());
  }
  return ValidateFiniteParameter("calibration.early_stopping_weights", weights);
}

absl::Status ValidateCalibration(const Model& model) {
  const Calibration& calibration = model.calibration;
  RETURN_IF_ERROR(ValidatePositiveParameter("calibration.inverse_temperature",
                                            calibration.inverse_temperature));
  RETURN_IF_ERROR(ValidatePositiveParameter("calibration.early_gain", calibration.early_gain));
  RETURN_IF_ERROR(ValidateFiniteParameter("calibration.unknown_threshold",
                                          {&calibration.unknown_threshold, 1}));
  RETURN_IF_ERROR(
      ValidateFiniteParameter("calibration.early_offset", {&calibration.early_offset, 1}));
  RETURN_IF_ERROR(ValidateFiniteParameter("calibration.familiarity_baseline",
                                          calibration.familiarity_baseline));
  RETURN_IF_ERROR(ValidateEarlyStoppingWeights(model));
  if (!model.one_class_calibration) return absl::OkStatus();
  if (model.classes.size() != 1) {
    return InvalidArgumentError("one_class_calibration requires 1 class, got {}",
                                model.classes.size());
  }
  const auto& [midpoint, slope] = *model.one_class_calibration;
  RETURN_IF_ERROR(ValidateFiniteParameter("one_class_calibration.midpoint", {&midpoint, 1}));
  return ValidatePositiveParameter("one_class_calibration.slope", slope);
}

}  // namespace

float OneClassCalibration::ComputeConfidence(float familiarity) const {
  // Training saw no other class, so it cannot exclude that one has the same features.
  constexpr float kMaxConfidence = 0.99F;
  return kMaxConfidence / (1 + std::exp(slope * (midpoint - familiarity)));
}

Scores Model::ComputeScores(const FeatureVector& features) const {
  return calibration.NormalizeFamiliarity(method->ComputeScores(features.values),
                                          features.cell_count);
}

absl::Status Validate(const Model& model) {
  if (!model.method) return InvalidArgumentError("the model has no method");
  RETURN_IF_ERROR(model.method->ValidateConfig());
  if (model.classes.empty()) return InvalidArgumentError("the model has no classes");
  if (!model.method->HasValidClassifier(model.classes.size())) {
    return InvalidArgumentError(
        "expected a classifier with finite weights for {} features and {} classes",
        model.method->GetFeatureCount(), model.classes.size());
  }
  if (model.detector) RETURN_IF_ERROR(Validate(*model.detector, model.classes.size()));
  return ValidateCalibration(model);
}

}  // namespace anyview
