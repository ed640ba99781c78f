#include "core/track/occupancy_grid.h"

#include <algorithm>
#include <cmath>

namespace anyview {
namespace {

constexpr double kOccupancyCellSize = 0.25;
constexpr double kOccupancyRadius = OccupancyGrid::kSideCellCount * kOccupancyCellSize / 2;

int GetOccupancyCell(double coordinate) {
  return static_cast<int>(std::clamp((coordinate + kOccupancyRadius) / kOccupancyCellSize, 0.0,
                                     OccupancyGrid::kSideCellCount - 1.0));
}

}  // namespace

std::optional<uint32_t> OccupancyGrid::GetCellIndex(double x, double y) {
  if (!(std::abs(x) < kOccupancyRadius && std::abs(y) < kOccupancyRadius)) return std::nullopt;
  return GetOccupancyCell(y) * kSideCellCount + GetOccupancyCell(x);
}

void OccupancyGrid::Update(std::span<const uint32_t> occupied) {
  cells.resize(kCellCount);
  update_count = std::min(update_count + 1, kMaxUpdateCount);
  const auto rate = static_cast<uint16_t>(256 / update_count);
  std::vector<uint8_t> raised(occupied.size());
  for (size_t i = 0; i < occupied.size(); ++i) {
    const int frequency = cells[occupied[i]];
    raised[i] = static_cast<uint8_t>(frequency + (255 - frequency) * rate / 256);
  }
  // Rounding down makes every unoccupied cell reach 0.
  const auto retention = static_cast<uint16_t>(256 - rate);
  for (uint8_t& frequency : cells) frequency = static_cast<uint16_t>(frequency * retention) >> 8;
  for (size_t i = 0; i < occupied.size(); ++i) cells[occupied[i]] = raised[i];
}

void OccupancyGrid::Erase(const Box& box) {
  if (cells.empty()) return;
  Bounds bounds;
  for (const Vec3& corner : box.Corners()) bounds.Include(corner);
  const BoxTester tester(box);
  const auto get_center = [](int cell) {
    return (cell + 0.5) * kOccupancyCellSize - kOccupancyRadius;
  };
  for (int y = GetOccupancyCell(bounds.min.y); y <= GetOccupancyCell(bounds.max.y); ++y) {
    for (int x = GetOccupancyCell(bounds.min.x); x <= GetOccupancyCell(bounds.max.x); ++x) {
      if (tester.FootprintContains({get_center(x), get_center(y), 0}))
        cells[y * kSideCellCount + x] = 0;
    }
  }
}

}  // namespace anyview
