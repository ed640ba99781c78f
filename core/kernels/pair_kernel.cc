#include "core/kernels/pair_kernel.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/pair_kernel.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <cstdlib>

#include "core/kernels/binners-inl.h"
#include "core/kernels/byte_counter-inl.h"

HWY_BEFORE_NAMESPACE();
namespace anyview::HWY_NAMESPACE {
namespace {

struct CoordinateArrays {
  const int32_t* x;
  const int32_t* y;
  const int32_t* z;
};

// Up to four rows, stored as float offsets from the first. A column's difference from the first row
// is computed in integers, so it is exact at any distance from the origin. Floats represent every
// squared length up to kMaxBinnedDistance² exactly.
struct RowGroup {
  Cell first;
  size_t size = 1;
  float x[4] = {};
  float y[4] = {};
  float z[4] = {};

  HWY_INLINE RowGroup(const CellColumns& cells, IndexRange rows) : first(cells[rows.begin]) {
    constexpr int32_t kMaxExactOffset = 1 << 22;
    for (; size < std::min<size_t>(4, rows.end - rows.begin); ++size) {
      const Cell row = cells[rows.begin + size];
      const Cell offset{row.x - first.x, row.y - first.y, row.z - first.z};
      if ((std::abs(offset.x) | std::abs(offset.y) | std::abs(offset.z)) >= kMaxExactOffset) break;
      x[size] = static_cast<float>(offset.x);
      y[size] = static_cast<float>(offset.y);
      z[size] = static_cast<float>(offset.z);
    }
  }
};

HWY_INLINE Floats LoadDifferences(const int32_t* columns, int32_t row) {
  return hn::ConvertTo(FloatTag(), hn::Sub(hn::LoadU(IntTag(), columns), hn::Set(IntTag(), row)));
}

template <typename Binner>
HWY_INLINE void ComputeMetric(const Binner& binner, const CoordinateArrays& axes,
                              const RowGroup& rows, size_t column, Floats* metrics) {
  const FloatTag d;
  const Floats x = LoadDifferences(axes.x + column, rows.first.x);
  const Floats y = LoadDifferences(axes.y + column, rows.first.y);
  const Floats z = LoadDifferences(axes.z + column, rows.first.z);
  metrics[0] = binner.ComputeMetric(x, y, z);
  for (size_t r = 1; r < 4; ++r) {
    metrics[r] = binner.ComputeMetric(x - hn::Set(d, rows.x[r]), y - hn::Set(d, rows.y[r]),
                                      z - hn::Set(d, rows.z[r]));
  }
}

// Bins four rows against one vector of columns, and packs the four bin indices into the bytes of
// each 32-bit lane.
template <int kBits, typename Binner>
HWY_NOINLINE void CountPairsWithBinner(const CellColumns& cells, IndexRange rows,
                                       IndexRange columns, const Binner binner,
                                       std::span<int64_t> counts) {
  const size_t lanes = hn::Lanes(IntTag());
  const CoordinateArrays axes{cells.x(), cells.y(), cells.z()};
  ByteCounter<kBits> counter(counts.size());
  size_t vector_count = 0;
  int64_t pair_count = 0;

  for (size_t first = rows.begin; first < rows.end;) {
    const RowGroup group(cells, {first, rows.end});
    size_t ends[4];
    for (size_t r = 0; r < 4; ++r) {
      const size_t end = r < group.size ? std::min(first + r, columns.end) : 0;
      ends[r] = std::max(end, columns.begin);
      pair_count += static_cast<int64_t>(ends[r] - columns.begin);
    }
    first += group.size;
    const size_t min_end = std::min(ends[0], ends[3]);
    const size_t max_end = std::max(std::max(ends[0], ends[1]), std::max(ends[2], ends[3]));
    Floats next_metrics[4];
    ComputeMetric(binner, axes, group, columns.begin, next_metrics);
    for (size_t j = columns.begin; j < max_end; j += lanes) {
      Words bins[4];
#pragma GCC unroll 4
      for (size_t r = 0; r < 4; ++r) bins[r] = binner.ComputeBin(next_metrics[r]);
      if (j + lanes < max_end) ComputeMetric(binner, axes, group, j + lanes, next_metrics);
      if (j + lanes > min_end) {
#pragma GCC unroll 4
        for (size_t r = 0; r < 4; ++r) {
          const size_t valid_lane_count = std::min(ends[r] - std::min(ends[r], j), lanes);
          bins[r] = hn::IfThenElseZero(hn::FirstN(WordTag(), valid_lane_count), bins[r]);
        }
      }
      const Words low =
          hn::And(hn::Or(bins[0], hn::ShiftLeft<8>(bins[1])), hn::Set(WordTag(), 0xffff));
      counter.Add(hn::Or3(low, hn::ShiftLeft<16>(bins[2]), hn::ShiftLeft<24>(bins[3])),
                  vector_count++);
    }
  }
  counter.Finish(vector_count);

  // Masked lanes were counted in bin 0, so its count is derived from pair_count.
  for (size_t bin = 1; bin < counts.size(); ++bin) {
    const int64_t total = counter.GetCount(bin);
    counts[bin] += total;
    pair_count -= total;
  }
  counts[0] += pair_count;
}

template <typename Binner>
void DispatchOnBinCount(const CellColumns& cells, IndexRange rows, IndexRange columns,
                        const Binner& binner, std::span<int64_t> counts) {
  if (counts.size() <= 16) {
    CountPairsWithBinner<4>(cells, rows, columns, binner, counts);
  } else if (counts.size() <= 64) {
    CountPairsWithBinner<6>(cells, rows, columns, binner, counts);
  } else if (counts.size() <= 128) {
    CountPairsWithBinner<7>(cells, rows, columns, binner, counts);
  } else {
    CountPairsWithBinner<8>(cells, rows, columns, binner, counts);
  }
}

}  // namespace

void CountPairsOnTarget(const CellColumns& cells, IndexRange rows, IndexRange columns,
                        const Binning& binning, std::span<int64_t> counts) {
  if (const auto* distance = std::get_if<DistanceBins>(&binning)) {
    const auto last_edge = static_cast<float>((distance->count - 1) * distance->width);
    const float inverse_width = 1 / static_cast<float>(distance->width);
    if (distance->norm == 2) {
      DispatchOnBinCount(cells, rows, columns,
                         EuclideanBinner{inverse_width, last_edge * last_edge + 0.5F}, counts);
    } else if (distance->norm == 1) {
      DispatchOnBinCount(cells, rows, columns, ManhattanBinner{inverse_width, last_edge}, counts);
    } else {
      CountPairsWithBinner<8>(cells, rows, columns, MinkowskiBinner{*distance}, counts);
    }
  } else if (const auto& bins = std::get<GroundHeightBins>(binning); bins.height.count == 1) {
    DispatchOnBinCount(cells, rows, columns, GroundBinner{bins.ground}, counts);
  } else {
    DispatchOnBinCount(cells, rows, columns, GroundHeightBinner{bins}, counts);
  }
}

}  // namespace anyview::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyview {

HWY_EXPORT(CountPairsOnTarget);

void CountPairs(const CellColumns& cells, IndexRange rows, IndexRange columns,
                const Binning& binning, std::span<int64_t> counts) {
  if (rows.begin >= rows.end || columns.begin >= columns.end) return;
  HWY_DYNAMIC_DISPATCH(CountPairsOnTarget)(cells, rows, columns, binning, counts);
}

}  // namespace anyview
#endif
