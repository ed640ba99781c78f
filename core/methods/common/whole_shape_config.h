#pragma once

#include <cstddef>

#include "core/methods/method.h"

// Configuration shared by the methods that classify complete shapes of any position and size.
namespace anyview {

inline constexpr MethodTraits kWholeShapeTraits{.needs_complete_surface = true,
                                                .is_scale_invariant = true,
                                                .uses_lattice = false,
                                                .throttles_interim_verdicts = true,
                                                .has_low_latency = false};

// The number of points sampled from a mesh's surface.
inline constexpr size_t kSurfaceSampleCount = 4096;

struct WholeShapeConfig {
  size_t point_cap = kSurfaceSampleCount;
  bool aligned = false;  // Shapes arrive in a canonical pose, so pose normalization is skipped.
};

struct WholeShapeTrainOptions {
  bool aligned = false;  // See WholeShapeConfig.
};

}  // namespace anyview
