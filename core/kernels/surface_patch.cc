#include "core/kernels/surface_patch.h"

#include <algorithm>
#include <numeric>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/surface_patch.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/kernels/neighborhood-inl.h"

HWY_BEFORE_NAMESPACE();
namespace anyview::HWY_NAMESPACE {
namespace {

struct Direction {
  Floats x, y, z;
};

// The adjugate's dominant eigenvector is the eigenvector of m's smallest eigenvalue.
HWY_INLINE SymmetricMatrix ComputeAdjugate(const SymmetricMatrix& m) {
  return {m.yy * m.zz - m.yz * m.yz, m.xx * m.zz - m.xz * m.xz, m.xx * m.yy - m.xy * m.xy,
          m.xz * m.yz - m.xy * m.zz, m.xy * m.yz - m.xz * m.yy, m.xy * m.xz - m.yz * m.xx};
}

// Power iteration by repeated squaring: each column of m^8 approximates a multiple of the dominant
// eigenvector.
HWY_INLINE Direction ComputeDominantEigenvector(SymmetricMatrix m) {
  const Floats one = hn::Set(Tag(), 1);
  for (int i = 0; i < 3; ++i) {
    const Floats trace = m.xx + m.yy + m.zz;
    const Floats k = one / (trace * trace);
    m = {(m.xx * m.xx + m.xy * m.xy + m.xz * m.xz) * k,
         (m.xy * m.xy + m.yy * m.yy + m.yz * m.yz) * k,
         (m.xz * m.xz + m.yz * m.yz + m.zz * m.zz) * k,
         (m.xx * m.xy + m.xy * m.yy + m.xz * m.yz) * k,
         (m.xx * m.xz + m.xy * m.yz + m.xz * m.zz) * k,
         (m.xy * m.xz + m.yy * m.yz + m.yz * m.zz) * k};
  }
  const auto select_largest_column = [&](Floats if_x, Floats if_y, Floats if_z) HWY_ATTR {
    return hn::IfThenElse(m.zz > hn::Max(m.xx, m.yy), if_z,
                          hn::IfThenElse(m.yy > m.xx, if_y, if_x));
  };
  const Direction v{select_largest_column(m.xx, m.xy, m.xz),
                    select_largest_column(m.xy, m.yy, m.yz),
                    select_largest_column(m.xz, m.yz, m.zz)};
  const Floats scale = one / hn::Sqrt(v.x * v.x + v.y * v.y + v.z * v.z);
  return {v.x * scale, v.y * scale, v.z * scale};
}

HWY_INLINE Floats ComputeVarianceAlong(const SymmetricMatrix& m, const Direction& v) {
  const Floats off_diagonal = m.xy * v.x * v.y + m.xz * v.x * v.z + m.yz * v.y * v.z;
  return m.xx * v.x * v.x + m.yy * v.y * v.y + m.zz * v.z * v.z + off_diagonal + off_diagonal;
}

}  // namespace

void ComputeSurfacePatchesOnTarget(const CellColumns& cells, std::span<const size_t> centers,
                                   float radius, std::span<SurfacePatch> patches) {
  const Tag d;
  CenterGroup group(cells, cells.size());
  group.ForEach(centers, [&](std::span<const size_t> indices) HWY_ATTR {
    const auto [neighbor_weight, covariance] = group.ComputeMoments(radius, radius * radius / 1000);
    const Direction normal = ComputeDominantEigenvector(ComputeAdjugate(covariance));
    const Direction tangent = ComputeDominantEigenvector(covariance);
    const Floats min_variance = ComputeVarianceAlong(covariance, normal);
    const Floats max_variance = ComputeVarianceAlong(covariance, tangent);
    const Floats mid_variance = hn::Max(
        covariance.xx + covariance.yy + covariance.zz - min_variance - max_variance, min_variance);

    HWY_ALIGN float lanes[10][kMaxLanes];
    size_t row = 0;
    for (const Floats& values : {normal.x, normal.y, normal.z, tangent.x, tangent.y, tangent.z,
                                 min_variance, mid_variance, max_variance, neighbor_weight})
      hn::Store(values, d, lanes[row++]);
    for (size_t i = 0; i < indices.size(); ++i) {
      patches[indices[i]] = {{lanes[0][i], lanes[1][i], lanes[2][i]},
                             {lanes[3][i], lanes[4][i], lanes[5][i]},
                             lanes[6][i],
                             lanes[7][i],
                             lanes[8][i],
                             lanes[9][i]};
    }
  });
}

}  // namespace anyview::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyview {

HWY_EXPORT(ComputeSurfacePatchesOnTarget);

std::vector<SurfacePatch> ComputeSurfacePatches(const CellColumns& cells, float radius) {
  std::vector<size_t> centers(cells.size());
  std::iota(centers.begin(), centers.end(), 0);
  std::vector<SurfacePatch> patches(cells.size());
  HWY_DYNAMIC_DISPATCH(ComputeSurfacePatchesOnTarget)(cells, centers, radius, patches);
  return patches;
}

}  // namespace anyview
#endif
