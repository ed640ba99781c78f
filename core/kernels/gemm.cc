#include "core/kernels/gemm.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/gemm.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace anyview::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, 16>;
constexpr size_t kLanes = hn::MaxLanes(Tag());

// Goto's algorithm: a tile of sums stays in registers, and a packed block of `b` in the L2 cache.
constexpr size_t kTileRows = 6;
constexpr size_t kMaxTileVectors = kLanes == 16 ? 4 : 2;  // AVX-512 has 32 registers.
constexpr size_t kPanelColumns = kMaxTileVectors * kLanes;
constexpr size_t kBlockColumns = 512;
// Products are summed in runs of this length. Changing it changes the rounding of trained models.
constexpr size_t kBlockDepth = 192;

HWY_INLINE MatrixView GetBlock(const MatrixView& matrix, size_t row, size_t column, size_t max_rows,
                               size_t max_columns) {
  return {matrix.data + row * matrix.row_stride + column * matrix.column_stride,
          std::min(max_rows, matrix.rows - row), std::min(max_columns, matrix.columns - column),
          matrix.row_stride, matrix.column_stride};
}

// Copies `panel` to row-major storage with kPanelColumns per row, zero-padded to whole vectors.
void PackPanel(const MatrixView& panel, float* HWY_RESTRICT packed) {
  const Tag d;
  const size_t vector_columns = panel.column_stride == 1 ? panel.columns / kLanes * kLanes : 0;
  for (size_t row = 0; row < panel.rows; ++row, packed += kPanelColumns) {
    const float* source = panel.data + row * panel.row_stride;
    hn::Store(hn::Zero(d), d, packed + (panel.columns - 1) / kLanes * kLanes);
    size_t i = 0;
    for (; i < vector_columns; i += kLanes) hn::Store(hn::LoadU(d, source + i), d, packed + i);
    for (; i < panel.columns; ++i) packed[i] = source[i * panel.column_stride];
  }
}

// Copies the kTileRows rows of `a` to column-major storage, and returns a view of the copy.
HWY_INLINE MatrixView PackRows(const MatrixView& a, float* HWY_RESTRICT packed) {
  for (size_t k = 0; k < a.columns; ++k) {
    for (size_t r = 0; r < kTileRows; ++r) packed[k * kTileRows + r] = a.at(r, k);
  }
  return {packed, kTileRows, a.columns, 1, kTileRows};
}

// The micro-kernel: adds a * panel to a tile of `sums`. `a` has at most kTileRows rows, and the
// packed panel has `width` <= kVectorCount * kLanes columns.
template <size_t kVectorCount>
HWY_NOINLINE void AddTileProduct(const MatrixView& a, const float* panel, size_t width, float* sums,
                                 size_t sums_stride) {
  const Tag d;
  size_t row_offsets[kTileRows];
  hn::Vec<Tag> tile[kTileRows][kVectorCount];
#pragma GCC unroll 6
  for (size_t r = 0; r < kTileRows; ++r) {
    row_offsets[r] = std::min(r, a.rows - 1) * a.row_stride;
#pragma GCC unroll 4
    for (size_t v = 0; v < kVectorCount; ++v) tile[r][v] = hn::Zero(d);
  }
  for (size_t k = 0; k < a.columns; ++k, panel += kPanelColumns) {
    const float* column = a.data + k * a.column_stride;
#pragma GCC unroll 6
    for (size_t r = 0; r < kTileRows; ++r) {
      const auto factor = hn::Set(d, column[row_offsets[r]]);
#pragma GCC unroll 4
      for (size_t v = 0; v < kVectorCount; ++v)
        tile[r][v] = hn::MulAdd(factor, hn::Load(d, panel + v * kLanes), tile[r][v]);
    }
  }
  if (a.rows == kTileRows && width == kVectorCount * kLanes) {
#pragma GCC unroll 6
    for (size_t r = 0; r < kTileRows; ++r, sums += sums_stride) {
#pragma GCC unroll 4
      for (size_t v = 0; v < kVectorCount; ++v)
        hn::StoreU(hn::LoadU(d, sums + v * kLanes) + tile[r][v], d, sums + v * kLanes);
    }
    return;
  }
  HWY_ALIGN float partial_tile[kTileRows][kVectorCount * kLanes];
#pragma GCC unroll 6
  for (size_t r = 0; r < kTileRows; ++r) {
#pragma GCC unroll 4
    for (size_t v = 0; v < kVectorCount; ++v)
      hn::Store(tile[r][v], d, &partial_tile[r][v * kLanes]);
  }
  for (size_t r = 0; r < a.rows; ++r) {
    for (size_t i = 0; i < width; ++i) sums[r * sums_stride + i] += partial_tile[r][i];
  }
}

// Calls the narrowest micro-kernel that covers `width`.
template <size_t kVectorCount = kMaxTileVectors>
HWY_INLINE void DispatchOnWidth(const MatrixView& a, const float* panel, size_t width, float* sums,
                                size_t sums_stride) {
  if constexpr (kVectorCount > 1) {
    if (width <= (kVectorCount - 1) * kLanes)
      return DispatchOnWidth<kVectorCount - 1>(a, panel, width, sums, sums_stride);
  }
  AddTileProduct<kVectorCount>(a, panel, width, sums, sums_stride);
}

}  // namespace

void AddMatrixProductOnTarget(const MatrixView& a, const MatrixView& b, float* sums) {
  const auto packed_block = hwy::AllocateAligned<float>(
      std::min(kBlockDepth, b.rows) *
      hwy::RoundUpTo(std::min(kBlockColumns, b.columns), kPanelColumns));
  float packed_rows[kBlockDepth * kTileRows];
  for (size_t left = 0; left < b.columns; left += kBlockColumns) {
    for (size_t k = 0; k < b.rows; k += kBlockDepth) {
      const MatrixView block = GetBlock(b, k, left, kBlockDepth, kBlockColumns);
      for (size_t j = 0; j < block.columns; j += kPanelColumns)
        PackPanel(GetBlock(block, 0, j, kBlockDepth, kPanelColumns), &packed_block[j * block.rows]);
      // Packing `a` only pays off if its rows are strided and several panels reuse them.
      const bool should_pack = a.column_stride != 1 && block.columns > 2 * kPanelColumns;
      for (size_t top = 0; top < a.rows; top += kTileRows) {
        MatrixView rows = GetBlock(a, top, k, kTileRows, kBlockDepth);
        if (should_pack && rows.rows == kTileRows) rows = PackRows(rows, packed_rows);
        for (size_t j = 0; j < block.columns; j += kPanelColumns) {
          DispatchOnWidth(rows, &packed_block[j * block.rows],
                          std::min(kPanelColumns, block.columns - j),
                          sums + top * b.columns + left + j, b.columns);
        }
      }
    }
  }
}

}  // namespace anyview::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyview {

HWY_EXPORT(AddMatrixProductOnTarget);

void AddMatrixProduct(const MatrixView& a, const MatrixView& b, float* sums) {
  if (a.rows == 0 || b.rows == 0 || b.columns == 0) return;
  HWY_DYNAMIC_DISPATCH(AddMatrixProductOnTarget)(a, b, sums);
}

}  // namespace anyview
#endif
