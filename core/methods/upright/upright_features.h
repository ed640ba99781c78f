#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/kernels/binning.h"
#include "core/methods/common/centered_cells.h"

// The blocks of the `upright` feature vector. Each function appends a fixed number of values.
// Stored models depend on every constant here: a change requires a new model format version.
namespace anyview {

// Returns the bins of the incrementally updated histogram.
GroundHeightBins MakeUprightBins();

// Horizontal distance by height difference. `counts` covers all cell pairs; those that include an
// outlier are subtracted.
void AppendSeparations(const CenteredCells& object, std::span<const int64_t> counts,
                       std::vector<float>& features);

// Horizontal distances, for each pair of height bands.
void AppendBandSeparations(const CenteredCells& object, std::vector<float>& features);

// Eigenvalue ratios and horizontality of the local covariance, by height.
void AppendLocalShapes(const CenteredCells& object, std::vector<float>& features);

// Occupancy in the side view, the end view, and the side view normalized to the object's size.
void AppendProfiles(const CenteredCells& object, std::vector<float>& features);

// Intensity by height.
void AppendIntensities(const CenteredCells& object, std::span<const CellSet::Entry> entries,
                       float full_intensity, std::vector<float>& features);

}  // namespace anyview
