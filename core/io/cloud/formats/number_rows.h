#pragma once

#include <absl/status/statusor.h>

#include <cstdint>

#include "core/cloud/mesh.h"
#include "core/io/cloud/formats/columns.h"
#include "core/io/text.h"

// Rows of whitespace-separated numbers whose count a header declares, as in PLY, PCD and OFF.
namespace anyview {

// Reads `count` rows of at least `width` numbers.
absl::StatusOr<PointCloud> ReadNumberRows(LineReader& lines, uint64_t count, size_t width,
                                          const Columns& columns);

// For text declared as float32: rounds the coordinates to float32, so that they equal those of the
// binary encoding. Large coordinates that were printed from float64 are left unchanged.
void RoundTextToFloats(PointCloud& cloud);

// Like ConsumeNumber, but also accepts a decimal comma.
std::optional<double> ConsumeLocalizedNumber(std::string_view& text);

// Triangulates a polygon of 0-based vertex indices, and appends it to `shape`.
absl::Status AddFace(std::span<const double> corners, Shape& shape);

}  // namespace anyview
