#pragma once

#include <vector>

#include "core/cloud/vec3.h"
#include "core/kernels/cell_columns.h"

namespace anyview {

// The principal component analysis of one cell's neighborhood.
struct SurfacePatch {
  // Unit eigenvectors, of arbitrary sign, of the smallest and the largest eigenvalue.
  Vec3 normal;
  Vec3 tangent;
  // The variances along the normal, the bitangent and the tangent. All are positive.
  float min_variance = 0;
  float mid_variance = 0;
  float max_variance = 0;
  float neighbor_weight = 0;  // The total Epanechnikov weight; the center contributes 1.
};

// Returns the patch within `radius` lattice steps of each cell, identical on every instruction set.
// `cells` must be sorted by z and lie within 2^23 of the origin. `radius` must be an integer <= 90.
std::vector<SurfacePatch> ComputeSurfacePatches(const CellColumns& cells, float radius);

}  // namespace anyview
