#include "core/methods/common/centered_cells.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/sort.h"

namespace anyview {
namespace {

// A cell is an outlier if its distance from the median exceeds both limits.
constexpr double kOutlierDistanceMeters = 8;
constexpr float kOutlierDistanceRadii = 4;
// The fraction of cells that is ignored at each end when measuring the floor and the height.
constexpr double kTrimFraction = 0.03;

// A centered inlier is packed into a 64-bit sort key, with this many bits per coordinate.
constexpr int kKeyBits = 21;
constexpr int32_t kKeyOffset = 1 << (kKeyBits - 1);

uint64_t EncodeKey(const Cell& cell) {
  const auto convert_coordinate = [](int32_t value) {
    return static_cast<uint64_t>(value) + kKeyOffset;
  };
  return convert_coordinate(cell.z) << (2 * kKeyBits) | convert_coordinate(cell.y) << kKeyBits |
         convert_coordinate(cell.x);
}

Cell DecodeKey(uint64_t key) {
  const auto convert_coordinate = [&](int shift) {
    return static_cast<int32_t>(key >> shift & (2 * kKeyOffset - 1)) - kKeyOffset;
  };
  return {convert_coordinate(0), convert_coordinate(kKeyBits), convert_coordinate(2 * kKeyBits)};
}

int32_t ComputeMedianCoordinate(std::span<const CellSet::Entry> entries, int32_t Cell::* axis) {
  std::vector<int32_t> values(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) values[i] = entries[i].cell.*axis;
  return ComputeQuantile(std::move(values), 0.5);
}

}  // namespace

CenteredCells CenterAndFilterCells(std::span<const CellSet::Entry> entries, double lattice_step) {
  CenteredCells object{.cells = CellColumns(entries.size())};
  const Cell median = object.median = {ComputeMedianCoordinate(entries, &Cell::x),
                                       ComputeMedianCoordinate(entries, &Cell::y),
                                       ComputeMedianCoordinate(entries, &Cell::z)};
  const auto get_centered_cell = [&](size_t i) {
    const Cell& cell = entries[i].cell;
    return Cell{cell.x - median.x, cell.y - median.y, cell.z - median.z};
  };
  std::vector<float> squared_distances(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto square = [](int32_t v) { return static_cast<float>(v) * static_cast<float>(v); };
    const Cell cell = get_centered_cell(i);
    squared_distances[i] = square(cell.x) + square(cell.y) + square(cell.z);
  }
  object.radius = std::sqrt(ComputeQuantile(squared_distances, 0.5));
  const float max_distance =
      std::min(std::max(static_cast<float>(kOutlierDistanceMeters / lattice_step),
                        kOutlierDistanceRadii * object.radius),
               static_cast<float>(kKeyOffset - 1));

  std::vector<uint64_t> keys;
  keys.reserve(entries.size());
  size_t outlier_index = entries.size();
  for (size_t i = 0; i < entries.size(); ++i) {
    if (squared_distances[i] <= max_distance * max_distance) {
      keys.push_back(EncodeKey(get_centered_cell(i)));
    } else {
      object.cells.Set(--outlier_index, get_centered_cell(i));
    }
  }
  Sort(keys);
  object.inlier_count = keys.size();
  for (size_t i = 0; i < keys.size(); ++i) object.cells.Set(i, DecodeKey(keys[i]));

  const size_t trimmed_count = keys.empty() ? 0 : GetQuantileIndex(kTrimFraction, keys.size());
  const int32_t min_z = keys.empty() ? 0 : object.cells.z()[trimmed_count];
  const int32_t max_z = keys.empty() ? 0 : object.cells.z()[keys.size() - 1 - trimmed_count];
  object.floor = static_cast<float>(min_z) - 0.5F;
  object.height = static_cast<float>(max_z - min_z + 1);
  return object;
}

}  // namespace anyview
