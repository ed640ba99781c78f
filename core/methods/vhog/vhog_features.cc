#include "core/methods/vhog/vhog_features.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/base/errors.h"

namespace anyview {
namespace {

// Central differences of 0 and 1 are -1, 0 or 1, so a gradient is a base-3 code of 3 digits.
constexpr int kGradientCodeCount = 27;
using GradientCounts = std::array<uint32_t, kGradientCodeCount>;

struct WeightedBin {
  int bin = 0;
  float weight = 0;
};

std::array<WeightedBin, kGradientCodeCount> MapGradientsToBins(const VhogLayout& layout) {
  constexpr double kPi = std::numbers::pi;
  constexpr double kEpsilon = 1e-9;  // Assigns a gradient on a bin edge to the higher bin.
  std::array<WeightedBin, kGradientCodeCount> gradient_bins;
  for (int code = 0; code < kGradientCodeCount; ++code) {
    const std::array components = {code / 9 % 3 - 1.0, code / 3 % 3 - 1.0, code % 3 - 1.0};
    const double length = Length({components[0], components[1], components[2]});
    if (length == 0) continue;
    const double polar = std::acos(components[2] / length) / kPi * layout.polar_bins;
    const double azimuth =
        (std::atan2(components[1], components[0]) / (2 * kPi) + 1) * layout.azimuth_bins;
    gradient_bins[code] = {
        std::min(static_cast<int>(polar + kEpsilon), layout.polar_bins - 1) * layout.azimuth_bins +
            static_cast<int>(azimuth + 0.5 + kEpsilon) % layout.azimuth_bins,
        static_cast<float>(length)};
  }
  return gradient_bins;
}

std::vector<GradientCounts> CountGradients(const VoxelGrid& grid, int cell_size) {
  const int side = grid.side();
  const int cells_per_side = side / cell_size;
  std::vector<GradientCounts> counts(cells_per_side * cells_per_side * cells_per_side);
  std::vector<uint8_t> codes(side);
  for (int x = 0; x < side; ++x) {
    for (int y = 0; y < side; ++y) {
      const std::array neighbors = {grid.GetColumn(x + 1, y), grid.GetColumn(x - 1, y),
                                    grid.GetColumn(x, y + 1), grid.GetColumn(x, y - 1),
                                    grid.GetColumn(x, y) + 1, grid.GetColumn(x, y) - 1};
      uint8_t* code = codes.data();
      for (int z = 0; z < side; ++z) {
        code[z] = kGradientCodeCount / 2 + 9 * (neighbors[0][z] - neighbors[1][z]) +
                  3 * (neighbors[2][z] - neighbors[3][z]) + neighbors[4][z] - neighbors[5][z];
      }
      // Iterating across cells avoids store-to-load dependencies between successive increments.
      GradientCounts* column =
          &counts[(x / cell_size * cells_per_side + y / cell_size) * cells_per_side];
      for (int z = 0; z < cell_size; ++z) {
        for (int i = 0; i < cells_per_side; ++i) ++column[i][code[i * cell_size + z]];
      }
    }
  }
  return counts;
}

// Calls visit(x, y, z) for each position in a cube.
template <typename Visitor>
void ForEachInCube(int side, Visitor visit) {
  for (int i = 0; i < side * side * side; ++i) visit(i / side / side, i / side % side, i % side);
}

}  // namespace

size_t VhogLayout::GetFeatureCount() const {
  const size_t cells_per_axis = blocks_per_side() * block_size;
  return cells_per_axis * cells_per_axis * cells_per_axis * polar_bins * azimuth_bins;
}

absl::Status Validate(const VhogLayout& layout) {
  const auto [grid_size, cell_size, block_size, block_stride, polar_bins, azimuth_bins] = layout;
  if (grid_size < 1 || grid_size > 128)
    return InvalidArgumentError("grid_size must be from 1 to 128 voxels, got {}", grid_size);
  if (cell_size < 1 || grid_size % cell_size != 0)
    return InvalidArgumentError("cells of {} voxels do not tile a grid of {}", cell_size,
                                grid_size);
  if (block_size < 1 || block_stride < 1 || block_size > grid_size / cell_size ||
      (grid_size / cell_size - block_size) % block_stride != 0)
    return InvalidArgumentError("blocks of {} cells in steps of {} do not cover {} cells",
                                block_size, block_stride, grid_size / cell_size);
  if (std::min(polar_bins, azimuth_bins) < 1 || std::max(polar_bins, azimuth_bins) > 72)
    return InvalidArgumentError("polar_bins and azimuth_bins must be from 1 to 72, got {} and {}",
                                polar_bins, azimuth_bins);
  if (layout.GetFeatureCount() > size_t{1} << 18) {
    return InvalidArgumentError(
        "the layout has {} features, and the limit is 262144: use larger cells or fewer bins",
        layout.GetFeatureCount());
  }
  return absl::OkStatus();
}

std::vector<float> ComputeVhogFeatures(const VoxelGrid& grid, const VhogLayout& layout) {
  const std::vector<GradientCounts> counts = CountGradients(grid, layout.cell_size);
  const std::array<WeightedBin, kGradientCodeCount> gradient_bins = MapGradientsToBins(layout);
  const size_t bin_count = layout.polar_bins * layout.azimuth_bins;
  std::vector<float> histograms(counts.size() * bin_count);
  std::vector<float> squared_norms(counts.size());
  for (size_t cell = 0; cell < counts.size(); ++cell) {
    float* histogram = &histograms[cell * bin_count];
    for (int code = 0; code < kGradientCodeCount; ++code)
      histogram[gradient_bins[code].bin] +=
          gradient_bins[code].weight * static_cast<float>(counts[cell][code]);
    squared_norms[cell] = std::inner_product(histogram, histogram + bin_count, histogram, 0.0F);
  }

  const int cells_per_side = layout.grid_size / layout.cell_size;
  std::vector<float> features(layout.GetFeatureCount());
  float* output = features.data();
  ForEachInCube(layout.blocks_per_side(), [&](int bx, int by, int bz) {
    const auto get_cell_index = [&](int x, int y, int z) {
      return ((bx * layout.block_stride + x) * cells_per_side + by * layout.block_stride + y) *
                 cells_per_side +
             bz * layout.block_stride + z;
    };
    float total = 0;
    ForEachInCube(layout.block_size,
                  [&](int x, int y, int z) { total += squared_norms[get_cell_index(x, y, z)]; });
    const float scale = total > 0 ? 1 / std::sqrt(total) : 0;
    ForEachInCube(layout.block_size, [&](int x, int y, int z) {
      const float* histogram = &histograms[get_cell_index(x, y, z) * bin_count];
      output = std::transform(histogram, histogram + bin_count, output,
                              [scale](float sum) { return sum * scale; });
    });
  });
  return features;
}

}  // namespace anyview
