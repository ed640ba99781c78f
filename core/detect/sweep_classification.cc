#include "core/detect/sweep_classification.h"

#include "core/base/status_macros.h"
#include "core/detect/ground_plane.h"
#include "core/detect/scene.h"
#include "core/recognize/detector_model.h"
#include "core/recognize/view_checks.h"

namespace anyview {

absl::StatusOr<LeveledSweep> LevelSweepForModel(const Model& model, const PointCloud& sweep,
                                                const Background& background,
                                                const GroundSelector& select_ground) {
  // The detector may reject every cluster before the classifier could report these errors.
  RETURN_IF_ERROR(CheckIntensity(model, sweep));
  ASSIGN_OR_RETURN(LeveledSweep leveled, LevelSweep(sweep, background, select_ground));
  if (model.traits().uses_lattice && leveled.is_map) {
    RETURN_IF_ERROR(CheckLatticePrecision(CountLowPrecisionPoints(sweep, model.lattice_step()),
                                          leveled.points.size(), model.lattice_step()));
  }
  return leveled;
}

std::optional<float> GetMaxProposalLength(const Model& model) {
  return model.detector ? std::optional(model.detector->max_length) : std::nullopt;
}

PointCloud CropForClassifier(const Model& model, const PointCloud& sweep, const Pose& pose,
                             std::vector<uint32_t> rows) {
  constexpr size_t kSampleSize = 256;
  if (model.detector && rows.size() > kSampleSize) {
    const uint64_t max_hash = (uint64_t{kSampleSize} << 32) / rows.size();
    size_t count = 0;
    for (const uint32_t row : rows) {
      rows[count] = row;
      count += HashPoint(sweep.points[row]) < max_hash ? 1 : 0;
    }
    rows.resize(count);
  }
  return Crop(sweep, pose, rows);
}

}  // namespace anyview
