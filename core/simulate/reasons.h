#pragma once

#include "core/base/errors.h"

// Error reasons of the simulator. The server never returns them.
namespace anyview::reason {

inline constexpr Reason kMixedSensorTypes{"MIXED_SENSOR_TYPES", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kLowSurfacePrecision{"LOW_SURFACE_PRECISION",
                                             absl::StatusCode::kInvalidArgument};

}  // namespace anyview::reason
