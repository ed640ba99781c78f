#pragma once

#include <vector>

#include "core/simulate/scan.h"

namespace anyview {

// Returns the centers of the occupied voxels in world coordinates, in column-major order. The
// surface is supersampled, so one pixel can contain several ranges.
std::vector<Vec3> RenderVoxelView(const Mesh& mesh, const VoxelSensor& sensor, const Pose& pose,
                                  Random& random);

}  // namespace anyview
