#pragma once

#include <absl/status/statusor.h>

#include "core/cloud/mesh.h"

namespace anyview {

// Returns the mesh that the virtual lidar scans, with finite vertices in world coordinates. A dense
// cloud is converted to the boundary faces of its voxelization. Fails if the shape has no surface,
// if its diagonal is outside [0.02, 200] m (WRONG_SCALE), or if its float32 coordinates are too
// coarse (LOW_SURFACE_PRECISION).
absl::StatusOr<Mesh> BuildSurfaceMesh(const Shape& shape);

// Samples `count` points uniformly by area from a mesh of any size, in world coordinates.
// Deterministic.
absl::StatusOr<PointCloud> SampleSurface(const Shape& shape, size_t count);

}  // namespace anyview
