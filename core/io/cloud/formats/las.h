#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <limits>
#include <string_view>

#include "core/cloud/point_cloud.h"
#include "core/io/cloud/formats/crs_units.h"

// Internals of the LAS reader. Offsets are those of the ASPRS LAS 1.4 specification; 1.5 only
// appends fields to the header.
namespace anyview {

// A withheld point is deleted according to the specification. It is read as a no-return, so that
// the other points keep their row indices.
inline constexpr Vec3 kWithheldPoint{std::numeric_limits<double>::quiet_NaN(),
                                     std::numeric_limits<double>::quiet_NaN(),
                                     std::numeric_limits<double>::quiet_NaN()};

// Returns the units that the file's GeoTIFF and WKT records declare.
CrsUnits ReadLasCrsUnits(std::string_view bytes);

// Returns the integer coordinates of a LAZ file, before scale and offset are applied.
absl::StatusOr<PointCloud> DecompressLaz(std::string_view bytes, uint64_t point_count,
                                         bool has_withheld_flag);

}  // namespace anyview
