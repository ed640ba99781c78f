#include "core/detect/depth_image.h"

#include <array>

#include "core/kernels/auto_vectorize.h"

namespace anyview {
namespace {

constexpr uint32_t kEmptyPixel = ~0U;
constexpr float kRangeUnitsPerMeter = 128;
constexpr int kSubpixelCount = 256;

}  // namespace

DepthImage::DepthImage(std::span<const LeveledPoint> points)
    : pixels_(static_cast<size_t>(kColumnCount + 1) * kRowCount, kEmptyPixel) {
  // In blocks, so that the arithmetic is vectorized and only the scatter is scalar.
  constexpr size_t kBlockSize = 256;
  RunVectorized([&] {
    std::array<int32_t, kBlockSize> indices{};
    std::array<uint32_t, kBlockSize> values{};
    for (size_t first = 0; first < points.size(); first += kBlockSize) {
      const size_t count = std::min(kBlockSize, points.size() - first);
      for (size_t i = 0; i < count; ++i) {
        const LeveledPoint& p = points[first + i];
        const float range = std::sqrt(p.x * p.x + p.y * p.y) + 1e-6F;
        const auto column = static_cast<int32_t>(ComputeColumn(p.x, p.y) * kSubpixelCount);
        const auto row = static_cast<int32_t>(ComputeRow(p.z / range) * kSubpixelCount);
        indices[i] = (column >> 8) * kRowCount + (row >> 8);
        values[i] = static_cast<uint32_t>(static_cast<int32_t>(range * kRangeUnitsPerMeter)) << 16 |
                    (column & 0xff) << 8 | (row & 0xff);
      }
      for (size_t i = 0; i < count; ++i) {
        // The minimum in arithmetic: std::min compiles to an unpredictable branch here.
        uint32_t& pixel = pixels_[indices[i]];
        const int64_t difference = int64_t{values[i]} - pixel;
        pixel += static_cast<uint32_t>(difference & difference >> 63);
      }
    }
  });
}

std::optional<DepthImage::Ray> DepthImage::GetRay(int column, int row) const {
  column %= kColumnCount;
  const uint32_t pixel = pixels_[column * kRowCount + row];
  // The first and last rows also hold every steeper direction.
  if (pixel == kEmptyPixel || row == 0 || row == kRowCount - 1) return std::nullopt;
  const auto get_fraction = [&](int shift) {
    return (static_cast<float>(pixel >> shift & 0xff) + 0.5F) / kSubpixelCount;
  };
  const float angle = (static_cast<float>(column) + get_fraction(8)) * (4.0F / kColumnCount);
  const float x = angle < 2 ? 1 - angle : angle - 3;
  const float y = std::copysign(1 - std::abs(x), 2 - angle);
  const float scale = 1 / std::sqrt(x * x + y * y);
  return Ray{x * scale, y * scale,
             kMinSlope + (static_cast<float>(row) + get_fraction(0)) / kRowsPerSlope,
             static_cast<float>(pixel >> 16) / kRangeUnitsPerMeter};
}

double DepthImage::ComputeVisibleFraction(const Box& box) const {
  constexpr int kColumnSampleCount = 5;
  const double range = std::hypot(box.centre.x, box.centre.y) + 1e-6;
  const auto get_row = [&](double fraction) {
    return static_cast<int>(
        ComputeRow(static_cast<float>((box.centre.z + fraction * box.size.z) / range)));
  };
  const YawRotation rotation(box.heading);
  double ray_count = 0;
  double visible_count = 0;
  for (int i = 0; i < kColumnSampleCount; ++i) {
    const double along = ((i + 0.5) / kColumnSampleCount - 0.5) * box.size.x;
    const Vec3 p = box.centre + rotation({along, 0, 0});
    const auto column =
        static_cast<int>(ComputeColumn(static_cast<float>(p.x), static_cast<float>(p.y)));
    for (int row = get_row(-0.4); row <= get_row(0.4); ++row) {
      const std::optional<Ray> ray = GetRay(column, row);
      if (!ray) continue;
      ++ray_count;
      visible_count += ray->range > range - box.size.x / 2 - 0.5 ? 1 : 0;
    }
  }
  return visible_count / std::max(1.0, ray_count);
}

}  // namespace anyview
