#include "core/kernels/morton_order.h"

#include <cstdint>

#include "core/base/sort.h"

namespace anyview {
namespace {

constexpr int kAxisBits = 14;
constexpr int kIndexBits = 64 - 3 * kAxisBits;

// Inserts two zero bits after each bit. Coordinates wrap modulo 2^kAxisBits, which only reduces
// locality.
uint64_t DilateBits(int32_t coordinate) {
  uint64_t bits = (static_cast<uint32_t>(coordinate) + (1U << (kAxisBits - 1))) % (1U << kAxisBits);
  bits = (bits | bits << 16) & 0x0000ff0000ff;
  bits = (bits | bits << 8) & 0x00f00f00f00f;
  bits = (bits | bits << 4) & 0x0c30c30c30c3;
  return (bits | bits << 2) & 0x249249249249;
}

}  // namespace

std::vector<size_t> SortInMortonOrder(const CellColumns& cells, std::span<const size_t> indices) {
  std::vector<uint64_t> keys(indices.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    const Cell cell = cells[indices[i]];
    keys[i] =
        (DilateBits(cell.z) << 2 | DilateBits(cell.y) << 1 | DilateBits(cell.x)) << kIndexBits | i;
  }
  Sort(keys);
  std::vector<size_t> order(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) order[i] = keys[i] % (uint64_t{1} << kIndexBits);
  return order;
}

}  // namespace anyview
