#include "core/recognize/detector_model.h"

#include <array>

#include "core/base/errors.h"
#include "core/methods/common/validation.h"

namespace anyview {

absl::Status Validate(const DetectorModel& detector, size_t class_count) {
  const size_t output_count = DetectorModel::kBoxOutputCount + 1 + class_count;
  for (const PointNetwork* network : {&detector.proposal_network, &detector.refinement_network}) {
    if (HasShape(*network, DetectorModel::kPointFeatureCount, DetectorModel::kGlobalFeatureCount,
                 output_count))
      continue;
    return InvalidArgumentError(
        "expected detector networks with finite weights, {} point features, {} global features and "
        "at least {} outputs",
        DetectorModel::kPointFeatureCount, DetectorModel::kGlobalFeatureCount, output_count);
  }
  const FusionWeights& fusion = detector.fusion;
  if (!AreAllFinite(std::array{detector.max_length, fusion.detector_exponent,
                               fusion.classifier_exponent, fusion.objectness, fusion.familiarity,
                               fusion.agreement, fusion.bias, fusion.small_class_bias}))
    return InvalidArgumentError("detector.max_length and detector.fusion must be finite");
  return absl::OkStatus();
}

}  // namespace anyview
