#pragma once

#include <cstddef>
#include <cstdint>

#include "core/kernels/binning.h"
#include "core/methods/histogram/sensor_voxels.h"
#include "core/ml/templates.h"

// The `separation` and `range` methods (Watson 2021): one normalized histogram per view, compared
// with one template per class.
namespace anyview {

inline constexpr const char* kSeparationMethodName = "separation";
inline constexpr const char* kRangeMethodName = "range";

struct HistogramConfig {
  // Model files store these values.
  enum class Feature : uint8_t {
    kSeparation,         // Pairwise distances of lattice cells.
    kAlignedSeparation,  // Pairwise distances of sensor-aligned voxels.
    kRange,              // The nearest range in each pixel of those voxels.
  };

  Feature feature = Feature::kSeparation;
  double lattice_step = 0.05;  // In metres. Separations are counted on this lattice.
  size_t cell_cap = 4096;
  DistanceBins bins;
  VoxelSize voxel;  // Of the sensor that the model is trained for.

  double bin_width() const { return lattice_step * bins.width; }
  // The other features depend on the line of sight, which is known only at verdict time.
  bool is_incremental() const { return feature == Feature::kSeparation; }
};

struct HistogramTrainOptions {
  DecisionRule decision_rule = DecisionRule::kVote;
  int norm = 2;  // The p of the Lp distance; for `separation` only.
  bool align_to_sensor = false;
};

// A mesh's template is averaged over the paper's views: azimuths of 0° to 180° in steps of 5°.
inline constexpr size_t kTemplateViewCount = 37;
inline double GetTemplateAzimuth(size_t view_index) {
  return 5.0 * static_cast<double>(view_index);
}

}  // namespace anyview
