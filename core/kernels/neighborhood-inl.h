// Weighted neighborhood covariances of several center cells, one per vector lane. Only exact
// products use fused multiply-add, so targets without it give the same result.
#if defined(ANYVIEW_NEIGHBORHOOD_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef ANYVIEW_NEIGHBORHOOD_INL_H_
#undef ANYVIEW_NEIGHBORHOOD_INL_H_
#else
#define ANYVIEW_NEIGHBORHOOD_INL_H_
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "core/kernels/cell_columns.h"
#include "core/kernels/morton_order.h"

HWY_BEFORE_NAMESPACE();
namespace anyview::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr size_t kMaxLanes = 16;
using Tag = hn::CappedTag<float, kMaxLanes>;
using Floats = hn::Vec<Tag>;

struct SymmetricMatrix {
  Floats xx, yy, zz, xy, xz, yz;
};

struct NeighborhoodMoments {
  Floats neighbor_weight;  // The total weight; the center contributes 1.
  SymmetricMatrix covariance;
};

// One vector of center cells and their candidate neighbors. Spatially close centers share fewer
// candidates; no result depends on the grouping.
class CenterGroup {
 public:
  // Uses the first `count` cells, which must be sorted by z.
  CenterGroup(const CellColumns& cells, size_t count) : cells_(cells), count_(count) {
    for (std::vector<float>& axis : candidates_) axis.resize(count + kMaxLanes);
  }

  // Loads each group of `centers` in Morton order, and calls `visit` with the group's indices into
  // `centers`.
  template <typename Visitor>
  HWY_INLINE void ForEach(std::span<const size_t> centers, const Visitor& visit) {
    const size_t lanes = hn::Lanes(Tag());
    const std::vector<size_t> order = SortInMortonOrder(cells_, centers);
    for (size_t first = 0; first < order.size(); first += lanes) {
      const std::span<const size_t> indices(&order[first], std::min(lanes, order.size() - first));
      for (size_t lane = 0; lane < lanes; ++lane) {
        const Cell cell = cells_[centers[indices[std::min(lane, indices.size() - 1)]]];
        centers_[0][lane] = static_cast<float>(cell.x);
        centers_[1][lane] = static_cast<float>(cell.y);
        centers_[2][lane] = static_cast<float>(cell.z);
      }
      visit(indices);
    }
  }

  // `radius` must be an integer <= 90, which keeps every product exact. `regularization` is added
  // to the covariance's diagonal.
  HWY_INLINE NeighborhoodMoments ComputeMoments(float radius, float regularization) {
    const Tag d;
    const Floats squared_radius = hn::Set(d, radius * radius);
    const Floats cx = hn::Load(d, centers_[0]);
    const Floats cy = hn::Load(d, centers_[1]);
    const Floats cz = hn::Load(d, centers_[2]);
    const size_t candidate_count = GatherCandidates(radius);
    const Floats zero = hn::Zero(d);
    Floats total_weight = zero;
    Floats sx = zero;
    Floats sy = zero;
    Floats sz = zero;
    SymmetricMatrix m{zero, zero, zero, zero, zero, zero};
    for (size_t j = 0; j < candidate_count; ++j) {
      const Floats dx = hn::Set(d, candidates_[0][j]) - cx;
      const Floats dy = hn::Set(d, candidates_[1][j]) - cy;
      const Floats dz = hn::Set(d, candidates_[2][j]) - cz;
      // The Epanechnikov kernel is 0 at the radius, so the moments are continuous in the positions.
      const Floats weight = hn::Max(
          hn::NegMulAdd(dx, dx, hn::NegMulAdd(dy, dy, hn::NegMulAdd(dz, dz, squared_radius))),
          zero);
      const Floats x = weight * dx;
      const Floats y = weight * dy;
      const Floats z = weight * dz;
      total_weight = total_weight + weight;
      sx = sx + x;
      sy = sy + y;
      sz = sz + z;
      m = {hn::MulAdd(x, dx, m.xx), hn::MulAdd(y, dy, m.yy), hn::MulAdd(z, dz, m.zz),
           hn::MulAdd(x, dy, m.xy), hn::MulAdd(x, dz, m.xz), hn::MulAdd(y, dz, m.yz)};
    }
    const Floats inverse_weight = hn::Set(d, 1) / total_weight;
    const auto covariance = [&](Floats product, Floats a, Floats b) HWY_ATTR {
      return (product - a * b * inverse_weight) * inverse_weight;
    };
    const Floats diagonal_offset = hn::Set(d, regularization);
    return {total_weight / squared_radius,
            {covariance(m.xx, sx, sx) + diagonal_offset, covariance(m.yy, sy, sy) + diagonal_offset,
             covariance(m.zz, sz, sz) + diagonal_offset, covariance(m.xy, sx, sy),
             covariance(m.xz, sx, sz), covariance(m.yz, sy, sz)}};
  }

 private:
  // Copies the cells within `radius` of the centers' bounding box to candidates_, preserving their
  // order, and returns their count.
  HWY_INLINE size_t GatherCandidates(float radius) {
    const Tag d;
    Floats low[3];
    Floats high[3];
    for (size_t axis = 0; axis < 3; ++axis) {
      low[axis] = hn::MinOfLanes(d, hn::Load(d, centers_[axis]));
      high[axis] = hn::MaxOfLanes(d, hn::Load(d, centers_[axis]));
    }
    const std::array axes = {cells_.x(), cells_.y(), cells_.z()};
    const auto find_first_above = [&](float height) -> size_t {
      return std::upper_bound(axes[2], axes[2] + count_, static_cast<int32_t>(height)) - axes[2];
    };
    const size_t end = find_first_above(hn::GetLane(high[2]) + radius);
    size_t candidate_count = 0;
    for (size_t j = find_first_above(hn::GetLane(low[2]) - radius); j < end; j += hn::Lanes(d)) {
      Floats coordinates[3];
      Floats squared = hn::Zero(d);
      for (size_t axis = 0; axis < 3; ++axis) {
        coordinates[axis] = hn::ConvertTo(d, hn::LoadU(hn::RebindToSigned<Tag>(), axes[axis] + j));
        const Floats box_offset =
            coordinates[axis] - hn::Clamp(coordinates[axis], low[axis], high[axis]);
        squared = hn::MulAdd(box_offset, box_offset, squared);
      }
      const auto is_candidate = hn::And(squared < hn::Set(d, radius * radius),
                                        hn::FirstN(d, std::min(end - j, hn::Lanes(d))));
      for (size_t axis = 0; axis < 3; ++axis)
        hn::StoreU(hn::Compress(coordinates[axis], is_candidate), d,
                   &candidates_[axis][candidate_count]);
      candidate_count += hn::CountTrue(d, is_candidate);
    }
    return candidate_count;
  }

  HWY_ALIGN float centers_[3][kMaxLanes] = {};
  const CellColumns& cells_;
  size_t count_;
  std::array<std::vector<float>, 3> candidates_;
};

}  // namespace anyview::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
