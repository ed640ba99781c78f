#pragma once

#include <absl/status/status.h>

#include <cstdint>

#include "core/methods/feature_extractor.h"
#include "core/recognize/model.h"

namespace anyview {

// Statistics of the points added to one view. The checks use only those that are independent of
// order and chunking.
struct InputStatistics {
  uint64_t dropped_count = 0;
  // With a lattice: the number of points whose float32 coordinates cannot resolve it.
  uint64_t low_precision_count = 0;
  // Without a lattice: the minimum over the points of the float32 spacing.
  double float_spacing = kInfinity;
  PointStatistics points;

  uint64_t used_count() const { return static_cast<uint64_t>(points.count); }
};

// A view of fewer points is no evidence about the units or precision of its source.
inline constexpr uint64_t kMinPointCountForDiagnosis = 5 * kMinCellCount;

// Returns EMPTY_CLOUD, TOO_FEW_POINTS, LOW_PRECISION or WRONG_SCALE if the view cannot be
// classified. A minority of outliers triggers none of them.
absl::Status CheckView(const Model& model, const InputStatistics& input,
                       const FeatureVector& features);

// Returns MISSING_INTENSITY if `model` needs it, and `cloud` has points without it.
absl::Status CheckIntensity(const Model& model, const PointCloud& cloud);

// Returns LOW_PRECISION if most points are of low precision; see CountLowPrecisionPoints.
absl::Status CheckLatticePrecision(uint64_t low_precision_count, uint64_t point_count,
                                   double lattice_step);

// Whether `status` has the reason EMPTY_CLOUD or TOO_FEW_POINTS.
bool NeedsMorePoints(const absl::Status& status);

}  // namespace anyview
