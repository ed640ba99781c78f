#include "core/recognize/view_checks.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/status_macros.h"

namespace anyview {
namespace {

constexpr std::string_view kUnitsRequirement = "points must be in metres";

absl::Status CheckDistinctPoints(const InputStatistics& input, const FeatureVector& features) {
  if (features.cell_count < kMinCellCount) {
    return MakeError(reason::kTooFewPoints, "too few distinct points: expected at least {}, got {}",
                     kMinCellCount, features.cell_count);
  }
  return CheckFloatSpacing(input.float_spacing, features.radius);
}

absl::Status CheckLatticeCells(double lattice_step, const InputStatistics& input,
                               const FeatureVector& features) {
  RETURN_IF_ERROR(
      CheckLatticePrecision(input.low_precision_count, input.used_count(), lattice_step));
  if (features.cell_count < kMinCellCount) {
    const double diagonal = Length(input.points.bounds.size());
    const bool suspects_units = input.used_count() >= kMinPointCountForDiagnosis && diagonal > 0;
    return MakeError(
        reason::kTooFewPoints,
        "too few distinct points: {} points occupy {} cells of {} m, and {} are required{}",
        input.used_count(), features.cell_count, lattice_step, kMinCellCount,
        suspects_units ? fmt::format("; they span {:.3g}, and {}", diagonal, kUnitsRequirement)
                       : "");
  }
  if (features.values.empty()) {
    return MakeError(reason::kWrongScale, "the cloud's diameter is about {:.3g}: {}",
                     2 * features.radius, kUnitsRequirement);
  }
  return absl::OkStatus();
}

absl::Status CheckScale(std::span<const ObjectClass> classes, const InputStatistics& input,
                        const FeatureVector& features) {
  const auto [smallest, largest] = std::ranges::minmax_element(classes, {}, &ObjectClass::radius);
  if (features.radius > std::max(100 * smallest->radius, 30 * largest->radius)) {
    return MakeError(
        reason::kWrongScale,
        "the cloud's diameter is about {:.3g}, {:.0f} times that of the model's largest class: {}",
        2 * features.radius, features.radius / largest->radius, kUnitsRequirement);
  }
  // Coordinates in degrees of longitude and latitude shrink only the footprint.
  const Vec3 size = input.points.bounds.size();
  const double footprint = std::hypot(size.x, size.y);
  const auto get_length = [](const ObjectClass& object_class) { return object_class.dimensions.x; };
  const double min_length = get_length(*std::ranges::min_element(classes, {}, get_length));
  if (footprint > 0 && footprint < min_length / 100) {
    return MakeError(
        reason::kWrongScale,
        "the cloud is only {:.3g} wide, and the model's narrowest class is {:.3g} m: {}", footprint,
        min_length, kUnitsRequirement);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckView(const Model& model, const InputStatistics& input,
                       const FeatureVector& features) {
  if (input.used_count() == 0) {
    if (input.dropped_count == 0) return MakeError(reason::kEmptyCloud, "the cloud is empty");
    return MakeError(reason::kEmptyCloud,
                     "the cloud is empty: all {} points are non-finite, (0,0,0) or out of range",
                     input.dropped_count);
  }
  RETURN_IF_ERROR(model.traits().uses_lattice
                      ? CheckLatticeCells(model.lattice_step(), input, features)
                      : CheckDistinctPoints(input, features));
  // A model has no classes while it is being trained.
  if (model.traits().is_scale_invariant || model.classes.empty()) return absl::OkStatus();
  return CheckScale(model.classes, input, features);
}

absl::Status CheckLatticePrecision(uint64_t low_precision_count, uint64_t point_count,
                                   double lattice_step) {
  if (2 * low_precision_count <= point_count) return absl::OkStatus();
  return MakeError(reason::kLowPrecision,
                   "float32 coordinates this large cannot resolve the model's {} m lattice: use "
                   "float64, or subtract an origin before rounding to float32",
                   lattice_step);
}

absl::Status CheckIntensity(const Model& model, const PointCloud& cloud) {
  if (!model.needs_intensity() || !cloud.intensity.empty() || cloud.points.empty())
    return absl::OkStatus();
  return MakeError(reason::kMissingIntensity,
                   "the model was trained with intensity, and the points have none");
}

bool NeedsMorePoints(const absl::Status& status) {
  return HasReason(status, reason::kEmptyCloud) || HasReason(status, reason::kTooFewPoints);
}

}  // namespace anyview
