#pragma once

#include <cstddef>

namespace anyview {

// A strided view of a float matrix. Strides are in elements.
struct MatrixView {
  const float* data;
  size_t rows;
  size_t columns;
  size_t row_stride;
  size_t column_stride;

  float at(size_t row, size_t column) const {
    return data[row * row_stride + column * column_stride];
  }
};

// GEMM: adds a * b to `sums`, a dense row-major matrix of a.rows x b.columns that must not overlap
// `a` or `b`. Runs on the calling thread, and is thread-safe. Unlike Eigen, it selects the
// instruction set at run time. Rounding depends on whether the CPU has fused multiply-add, so it
// must not be used to compute a verdict.
void AddMatrixProduct(const MatrixView& a, const MatrixView& b, float* sums);

}  // namespace anyview
