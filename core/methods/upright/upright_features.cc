#include "core/methods/upright/upright_features.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/base/sort.h"
#include "core/kernels/incremental_histogram.h"
#include "core/kernels/local_shape.h"
#include "core/kernels/pair_kernel.h"
#include "core/methods/upright/feature_block.h"

// Lengths are in lattice steps; the default lattice has 40 per metre.
namespace anyview {
namespace {

float GetHeightAboveFloor(const CenteredCells& object, int32_t z) {
  return std::max(0.0F, static_cast<float>(z) - object.floor);
}

auto MakeConstantWeight(float weight) {
  return [weight](size_t) { return weight; };
}

void AppendCounts(std::span<const int64_t> counts, std::vector<float>& features) {
  FeatureBlock block(features, 1, counts.size());
  for (size_t i = 0; i < counts.size(); ++i) block[i] = static_cast<float>(counts[i]);
  block.Normalize(1);
}

// Coordinates along and across the horizontal principal axis, relative to the cells' mean.
struct Footprint {
  std::vector<float> along;
  std::vector<float> across;
};

Footprint ComputeFootprint(const CenteredCells& object) {
  const int32_t* xs = object.cells.x();
  const int32_t* ys = object.cells.y();
  int64_t sum_x = 0;
  int64_t sum_y = 0;
  int64_t sum_xx_minus_yy = 0;
  int64_t sum_xy = 0;
  for (size_t i = 0; i < object.inlier_count; ++i) {
    const int64_t x = xs[i];
    const int64_t y = ys[i];
    sum_x += x;
    sum_y += y;
    sum_xx_minus_yy += x * x - y * y;
    sum_xy += x * y;
  }
  const auto n = static_cast<double>(object.inlier_count);
  const double mean_x = static_cast<double>(sum_x) / n;
  const double mean_y = static_cast<double>(sum_y) / n;
  const double angle =
      std::atan2(2 * (static_cast<double>(sum_xy) / n - mean_x * mean_y),
                 static_cast<double>(sum_xx_minus_yy) / n - mean_x * mean_x + mean_y * mean_y) /
      2;
  const auto cosine = static_cast<float>(std::cos(angle));
  const auto sine = static_cast<float>(std::sin(angle));
  Footprint footprint{std::vector<float>(object.inlier_count),
                      std::vector<float>(object.inlier_count)};
  for (size_t i = 0; i < object.inlier_count; ++i) {
    const float x = static_cast<float>(xs[i]) - static_cast<float>(mean_x);
    const float y = static_cast<float>(ys[i]) - static_cast<float>(mean_y);
    footprint.along[i] = x * cosine + y * sine;
    footprint.across[i] = y * cosine - x * sine;
  }
  return footprint;
}

}  // namespace

GroundHeightBins MakeUprightBins() {
  return {RootBins::FromMaxLength(16, 400), RootBins::FromMaxLength(8, 160)};
}

void AppendSeparations(const CenteredCells& object, std::span<const int64_t> counts,
                       std::vector<float>& features) {
  std::vector<int64_t> inlier_counts(counts.begin(), counts.end());
  SubtractPairs(object.cells, object.inlier_count, MakeUprightBins(), inlier_counts);
  AppendCounts(inlier_counts, features);
}

void AppendBandSeparations(const CenteredCells& object, std::vector<float>& features) {
  constexpr std::array<float, 5> kBandUpperBounds = {16, 36, 56, 80,
                                                     120};  // The last band is unbounded.
  const RootBins distance_bins = RootBins::FromMaxLength(12, 320);
  const std::span heights(object.cells.z(), object.inlier_count);
  std::vector<IndexRange> bands;
  size_t begin = 0;
  for (const float upper_bound : kBandUpperBounds) {
    const auto is_below = [&](int32_t z) { return GetHeightAboveFloor(object, z) < upper_bound; };
    const size_t end = std::ranges::partition_point(heights, is_below) - heights.begin();
    bands.push_back({std::exchange(begin, end), end});
  }
  bands.push_back({begin, object.inlier_count});

  std::vector<int64_t> counts(bands.size() * (bands.size() + 1) / 2 * distance_bins.count);
  std::span<int64_t> remaining = counts;
  for (size_t upper = 0; upper < bands.size(); ++upper) {
    for (size_t lower = 0; lower <= upper; ++lower) {
      CountPairs(object.cells, bands[upper], bands[lower], GroundHeightBins{distance_bins, {}},
                 remaining.first(distance_bins.count));
      remaining = remaining.subspan(distance_bins.count);
    }
  }
  AppendCounts(counts, features);
}

void AppendLocalShapes(const CenteredCells& object, std::vector<float>& features) {
  constexpr size_t kMaxCenterCount = 256;
  constexpr size_t kBandCount = 3;
  constexpr size_t kBinCount = 6;
  std::vector<size_t> center_indices(std::min(object.inlier_count, kMaxCenterCount));
  for (size_t i = 0; i < center_indices.size(); ++i) {
    center_indices[i] = (2 * i + 1) * object.inlier_count / (2 * center_indices.size());
  }
  const SoftBins bands(center_indices.size(), kBandCount, [&](size_t i) {
    return GetHeightAboveFloor(object, object.cells.z()[center_indices[i]]) / object.height;
  });
  constexpr std::array<float, 3> kRadii = {13, 23, 40};
  for (const auto& shapes :
       ComputeLocalShapes(object.cells, object.inlier_count, center_indices, kRadii)) {
    FeatureBlock block(features, kBandCount, 3 * kBinCount);
    // The covariance of a cell with few neighbours is unreliable.
    const auto weight = [&](size_t i) {
      return std::min(1.0F, (shapes[i].neighbor_weight - 1) / 2);
    };
    const auto add_histogram = [&](auto projection, size_t first_column) {
      block.Add(bands, {shapes.size(), kBinCount, projection}, weight, first_column);
    };
    add_histogram([&](size_t i) { return shapes[i].width_ratio; }, 0);
    add_histogram([&](size_t i) { return shapes[i].thickness_ratio; }, kBinCount);
    add_histogram([&](size_t i) { return shapes[i].horizontality; }, 2 * kBinCount);
    block.Normalize(1);
  }
}

void AppendProfiles(const CenteredCells& object, std::vector<float>& features) {
  const size_t count = object.inlier_count;
  const Footprint footprint = ComputeFootprint(object);
  const std::vector<float>& along = footprint.along;
  std::vector<float> heights(count);
  for (size_t i = 0; i < count; ++i) heights[i] = GetHeightAboveFloor(object, object.cells.z()[i]);
  std::vector<float> sorted = along;
  Sort(sorted);
  const size_t trimmed_count = GetQuantileIndex(0.02, sorted.size());
  const float length = sorted[sorted.size() - 1 - trimmed_count] - sorted[trimmed_count] + 1;
  const float midpoint = (sorted[sorted.size() - 1 - trimmed_count] + sorted[trimmed_count]) / 2;
  // The outline is mirrored so that its taller end is always on the same side.
  float height_covariance = 0;
  for (size_t i = 0; i < count; ++i)
    height_covariance += (along[i] - midpoint) * (heights[i] - object.height / 2);
  // If neither end is clearly taller, both orientations are blended.
  const float forward_weight = std::clamp(
      0.5F + 50 * height_covariance / (static_cast<float>(count) * length * object.height), 0.0F,
      1.0F);

  const SoftBins height_bins(count, 10,
                             [&](size_t i) { return std::sqrt(heights[i] * (1.0F / 200)); });
  const auto get_longitudinal_position = [&](size_t i) {
    return std::sqrt(std::abs(along[i] - midpoint) * (1.0F / 200));
  };
  FeatureBlock side_view(features, 10, 10);
  side_view.Add(height_bins, {count, 10, get_longitudinal_position}, MakeConstantWeight(1));
  const auto get_lateral_position = [&](size_t i) {
    return std::sqrt(std::abs(footprint.across[i]) * (1.0F / 80));
  };
  FeatureBlock end_view(features, 10, 8);
  end_view.Add(height_bins, {count, 8, get_lateral_position}, MakeConstantWeight(1));

  const SoftBins relative_height_bins(count, 8,
                                      [&](size_t i) { return heights[i] / object.height; });
  FeatureBlock outline(features, 8, 8);
  const auto add_outline = [&](float direction, float weight) {
    const auto offset = [&](size_t i) { return 0.5F + direction * (along[i] - midpoint) / length; };
    if (weight > 0)
      outline.Add(relative_height_bins, {count, 8, offset}, MakeConstantWeight(weight));
  };
  add_outline(1, forward_weight);
  add_outline(-1, 1 - forward_weight);
  for (FeatureBlock* block : {&side_view, &end_view, &outline}) block->Normalize(0.7F);
}

void AppendIntensities(const CenteredCells& object, std::span<const CellSet::Entry> entries,
                       float full_intensity, std::vector<float>& features) {
  // Floating-point sums depend on their order, so the entries are sorted.
  std::vector<uint64_t> keys(entries.size());
  constexpr float kMaxLevel = 1023;
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto quantize = [](float fraction) {
      return static_cast<uint64_t>(std::clamp(fraction, 0.0F, 1.0F) * kMaxLevel);
    };
    keys[i] =
        quantize(GetHeightAboveFloor(object, entries[i].cell.z - object.median.z) / object.height)
            << 32 |
        quantize(std::sqrt(std::max(0.0F, entries[i].intensity) / full_intensity));
  }
  Sort(keys);
  FeatureBlock block(features, 3, 10);
  const auto height = [&](size_t i) { return static_cast<float>(keys[i] >> 32) / kMaxLevel; };
  const auto get_intensity = [&](size_t i) {
    return static_cast<float>(keys[i] & 0xffffffff) / kMaxLevel;
  };
  block.Add({keys.size(), 3, height}, {keys.size(), 10, get_intensity}, MakeConstantWeight(1));
  block.Normalize(1.5F);
}

}  // namespace anyview
