#include "core/kernels/local_shape.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/local_shape.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/kernels/neighborhood-inl.h"

HWY_BEFORE_NAMESPACE();
namespace anyview::HWY_NAMESPACE {
namespace {

// Uses the principal invariants of the covariance, which avoids an eigendecomposition.
HWY_INLINE void StoreShapes(const NeighborhoodMoments& moments, std::span<const size_t> indices,
                            std::span<LocalShape> shapes) {
  const Tag d;
  const auto& [xx, yy, zz, xy, xz, yz] = moments.covariance;
  const Floats horizontal_minor = xx * yy - xy * xy;
  const Floats trace = xx + yy + zz;
  const Floats minor_sum = horizontal_minor + (xx * zz - xz * xz) + (yy * zz - yz * yz);
  const Floats determinant =
      zz * horizontal_minor - yz * (xx * yz - xy * xz) + xz * (xy * yz - yy * xz);

  HWY_ALIGN float lanes[4][kMaxLanes];
  hn::Store(moments.neighbor_weight, d, lanes[0]);
  const auto store_sqrt = [&](Floats ratio, float* destination) HWY_ATTR {
    hn::Store(hn::Sqrt(hn::ZeroIfNegative(ratio)), d, destination);
  };
  store_sqrt(hn::Set(d, 3) * minor_sum / (trace * trace), lanes[1]);
  store_sqrt(hn::Set(d, 9) * determinant / (minor_sum * trace), lanes[2]);
  store_sqrt(horizontal_minor / minor_sum, lanes[3]);
  for (size_t i = 0; i < indices.size(); ++i) {
    shapes[indices[i]] = {lanes[0][i], lanes[1][i], lanes[2][i], lanes[3][i]};
  }
}

}  // namespace

void ComputeLocalShapesOnTarget(const CellColumns& cells, size_t count,
                                std::span<const size_t> centers, std::span<const float> radii,
                                std::span<std::vector<LocalShape>> shapes) {
  constexpr float kRegularization = 0.25F;  // Suppresses quantization noise.
  CenterGroup group(cells, count);
  group.ForEach(centers, [&](std::span<const size_t> indices) HWY_ATTR {
    for (size_t i = 0; i < radii.size(); ++i)
      StoreShapes(group.ComputeMoments(radii[i], kRegularization), indices, shapes[i]);
  });
}

}  // namespace anyview::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyview {

HWY_EXPORT(ComputeLocalShapesOnTarget);

std::vector<std::vector<LocalShape>> ComputeLocalShapes(const CellColumns& cells, size_t count,
                                                        std::span<const size_t> centers,
                                                        std::span<const float> radii) {
  std::vector shapes(radii.size(), std::vector<LocalShape>(centers.size()));
  HWY_DYNAMIC_DISPATCH(ComputeLocalShapesOnTarget)(cells, count, centers, radii, shapes);
  return shapes;
}

}  // namespace anyview
#endif
