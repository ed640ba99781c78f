#include "client/cli/report/track_points.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/detect/region.h"

namespace anyview::cli {
namespace {

constexpr int kTopViewGridSize = 4096;
constexpr float kTopViewCellSize = 0.05F;
constexpr float kTopViewHeightStep = 0.02F;
// Higher points, such as ceilings and tree crowns, would hide what is below them.
constexpr float kMaxTopViewHeight = 4;
constexpr size_t kMaxGroundCellCount = 4000;
constexpr size_t kMaxObstacleCellCount = 12000;

constexpr size_t kMaxThumbnailPointCount = 512;
// Small objects are not magnified to fill a thumbnail, so that their size is apparent.
constexpr double kMinThumbnailExtent = 2.2;
constexpr double kThumbnailElevation = Radians(12);

// Keeps a uniform random sample of at most `max_count` values, in their order.
template <typename T>
void KeepRandomSample(std::vector<T>& values, size_t max_count) {
  Random random(0);
  size_t kept_count = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (random.SampleIndex(values.size() - i) < max_count - kept_count)
      values[kept_count++] = values[i];
  }
  values.resize(kept_count);
}

char QuantizeFraction(double fraction) {
  return static_cast<char>(std::lround(255 * std::clamp(fraction, 0.0, 1.0)));
}

}  // namespace

std::string EncodeTopView(const LeveledSweep& sweep) {
  std::vector<uint32_t> keys;  // The cell index, and the height in the low byte.
  keys.reserve(sweep.points.size());
  for (const LeveledPoint& point : sweep.points) {
    const float column = point.x / kTopViewCellSize + kTopViewGridSize / 2.0F;
    const float row = point.y / kTopViewCellSize + kTopViewGridSize / 2.0F;
    if (std::min(column, row) < 0 || std::max(column, row) >= kTopViewGridSize ||
        point.height > kMaxTopViewHeight)
      continue;
    const float height = point.height < 2 * kGroundClearance ? 0 : point.height;
    keys.push_back((static_cast<uint32_t>(row) * kTopViewGridSize + static_cast<uint32_t>(column))
                       << 8 |
                   static_cast<uint32_t>(height / kTopViewHeightStep));
  }
  Sort(keys);
  std::vector<uint32_t> cells;
  std::vector<uint32_t> ground_cells;
  for (size_t i = 0; i < keys.size(); ++i) {
    const bool is_highest = i + 1 == keys.size() || keys[i + 1] >> 8 != keys[i] >> 8;
    if (is_highest) ((keys[i] & 0xff) == 0 ? ground_cells : cells).push_back(keys[i]);
  }
  KeepRandomSample(cells, kMaxObstacleCellCount);
  KeepRandomSample(ground_cells, kMaxGroundCellCount);
  cells.insert(cells.end(), ground_cells.begin(), ground_cells.end());
  Sort(cells);

  std::string bytes;
  uint32_t previous_index = 0;
  for (const uint32_t cell : cells) {
    uint32_t increment = (cell >> 8) - previous_index;
    previous_index = cell >> 8;
    for (; increment >= 0x80; increment >>= 7) bytes += static_cast<char>(increment | 0x80);
    bytes += static_cast<char>(increment);
    bytes += static_cast<char>(cell);
  }
  return bytes;
}

std::string EncodeThumbnail(const LeveledSweep& sweep, const Box& box) {
  Box relative = AddBoxTolerance(box);
  relative.centre = relative.centre - sweep.sensor;
  const BoxTester tester(relative);
  const YawRotation azimuth(std::atan2(relative.centre.y, relative.centre.x));
  std::vector<Vec3> points;  // Right and down in the image, and the height.
  for (const LeveledPoint& point : sweep.points) {
    if (point.height < kGroundClearance || !tester.Contains(point.position())) continue;
    const Vec3 p = azimuth.ApplyInverse(point.position() - relative.centre);
    points.push_back({-p.y,
                      -p.z * std::cos(kThumbnailElevation) - p.x * std::sin(kThumbnailElevation),
                      p.z / relative.size.z + 0.5});
  }
  KeepRandomSample(points, kMaxThumbnailPointCount);
  const Bounds bounds = ComputeBounds(points);
  const double extent = std::max({bounds.size().x, bounds.size().y, kMinThumbnailExtent});
  std::string bytes;
  for (const Vec3& point : points) {
    const Vec3 offset = (point - bounds.centre()) * (1 / extent);
    for (const double fraction : {offset.x + 0.5, offset.y + 0.5, point.z})
      bytes += QuantizeFraction(fraction);
  }
  return bytes;
}

}  // namespace anyview::cli
