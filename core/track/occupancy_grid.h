#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/cloud/box.h"

namespace anyview {

// The learned background of a fixed sensor: how often each 25 cm cell within 96 m holds an obstacle
// near the ground. Coordinates are in the sensor's leveled frame.
struct OccupancyGrid {
  static constexpr int kSideCellCount = 768;
  static constexpr size_t kCellCount = size_t{kSideCellCount} * kSideCellCount;
  // The moving average has this time constant, in updates, once there have been as many.
  static constexpr uint32_t kMaxUpdateCount = 32;

  std::vector<uint8_t> cells;  // Empty, or kCellCount frequencies out of 255.
  uint32_t update_count = 0;   // Up to kMaxUpdateCount.

  // Returns the index of the cell at (x, y), if the grid has one.
  static std::optional<uint32_t> GetCellIndex(double x, double y);

  bool IsBackground(uint32_t cell) const { return !cells.empty() && cells[cell] > 64; }

  // Adds one sweep. `occupied` may repeat a cell.
  void Update(std::span<const uint32_t> occupied);
  // Forgets what is in the footprint of `box`.
  void Erase(const Box& box);
};

}  // namespace anyview
