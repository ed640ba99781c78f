#pragma once

#include <cmath>
#include <compare>
#include <cstdint>
#include <optional>

#include "core/base/random.h"
#include "core/cloud/vec3.h"

namespace anyview {

// Integer lattice coordinates. They stay within ±2^30, so that differences never overflow.
struct Cell {
  int32_t x = 0;
  int32_t y = 0;
  int32_t z = 0;

  auto operator<=>(const Cell&) const = default;
};

// The key of bottom-k sampling in CellSet. Stored models depend on it, so it must never change.
inline uint64_t HashCell(const Cell& cell) {
  return MixBits(static_cast<uint64_t>(cell.x) * 0x9e3779b97f4a7c15 +
                 static_cast<uint64_t>(cell.y) * 0xc2b2ae3d27d4eb4f +
                 static_cast<uint64_t>(cell.z) * 0x165667b19e3779f9 + 1);
}

// A grid of cubic cells, anchored at the frame's origin.
class Lattice {
 public:
  // `step` is the cell edge length in metres, and must be positive.
  explicit Lattice(double step) : cells_per_metre_(1 / step) {}

  // Returns the cell of `point`, or nullopt if it is not finite or over 10^9 cells from the origin.
  std::optional<Cell> Quantize(const Vec3& point) const {
    const Vec3 p = point * cells_per_metre_;
    if (!(std::abs(p.x) < kMaxCoordinate && std::abs(p.y) < kMaxCoordinate &&
          std::abs(p.z) < kMaxCoordinate)) {
      return std::nullopt;
    }
    return Cell{Floor(p.x), Floor(p.y), Floor(p.z)};
  }

 private:
  static constexpr double kMaxCoordinate = 1e9;
  // Voxelized input lies on integer or half-integer steps. Cell boundaries are offset from both, so
  // that rounding errors do not split coplanar points between two cells.
  static constexpr double kBoundaryOffset = 0.4142;

  // Truncation equals floor for positive values, and is much cheaper than std::floor.
  static int32_t Floor(double cells) {
    return static_cast<int32_t>(cells + (kMaxCoordinate + kBoundaryOffset)) -
           static_cast<int32_t>(kMaxCoordinate);
  }

  double cells_per_metre_;
};

}  // namespace anyview
