#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/cloud/lattice.h"

namespace anyview {

// Cells in structure-of-arrays layout, for vector loads.
class CellColumns {
 public:
  // The number of values that a kernel may read past the end of a column.
  static constexpr size_t kPadding = 16;

  explicit CellColumns(size_t size) : size_(size), values_(3 * pitch()) {}

  void Set(size_t i, const Cell& cell) {
    values_[i] = cell.x;
    values_[pitch() + i] = cell.y;
    values_[2 * pitch() + i] = cell.z;
  }
  Cell operator[](size_t i) const { return {x()[i], y()[i], z()[i]}; }

  size_t size() const { return size_; }
  const int32_t* x() const { return values_.data(); }
  const int32_t* y() const { return x() + pitch(); }
  const int32_t* z() const { return y() + pitch(); }

 private:
  size_t pitch() const { return size_ + kPadding; }

  size_t size_;
  std::vector<int32_t> values_;
};

}  // namespace anyview
