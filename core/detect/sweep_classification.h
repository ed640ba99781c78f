#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "core/detect/leveled_sweep.h"
#include "core/recognize/model.h"

// The steps that FindObjects and the tracker share, from a sweep to the classifier's input.
namespace anyview {

// Without a detector, a verdict on fewer points is not reliable.
inline constexpr size_t kMinClassifiedPointCount = 20;
// The classifier is not run on less probable detections, as it could not make them known.
inline constexpr float kMinClassifiedObjectness = 0.3F;

// LevelSweep, which also fails if the points lack the intensity or the precision that `model`
// needs.
absl::StatusOr<LeveledSweep> LevelSweepForModel(const Model& model, const PointCloud& sweep,
                                                const Background& background,
                                                const GroundSelector& select_ground = {});

// The argument of ProposedSweep's constructor.
std::optional<float> GetMaxProposalLength(const Model& model);

// Returns `rows` of `sweep` with `pose`. The classifier's cost is quadratic in their number, so
// with a detector it is a random sample of about 256, which does not depend on their order.
PointCloud CropForClassifier(const Model& model, const PointCloud& sweep, const Pose& pose,
                             std::vector<uint32_t> rows);

}  // namespace anyview
