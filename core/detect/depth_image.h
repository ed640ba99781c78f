#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/detect/leveled_sweep.h"

namespace anyview {

// The nearest return in each direction from the sensor, ground included. Columns are about 0.5
// degrees wide, and rows about 0.7 degrees high. It does not depend on the order of the points.
class DepthImage {
 public:
  static constexpr int kColumnCount = 768;
  static constexpr int kRowCount = 128;

  // A return, in the leveled frame. Its position is (x, y, slope) * range, and (x, y) has length 1.
  struct Ray {
    float x;
    float y;
    float slope;
    float range;
  };

  explicit DepthImage(std::span<const LeveledPoint> points);

  // The fractional column of a direction, in [0, kColumnCount]. It is the diamond angle, which is
  // monotonic in the azimuth and needs no trigonometry.
  static float ComputeColumn(float x, float y) {
    const float fraction = x / (std::abs(x) + std::abs(y) + 1e-9F);
    return (y >= 0 ? 1 - fraction : 3 + fraction) * (kColumnCount / 4.0F);
  }
  // The fractional row of a slope, clamped to the image.
  static float ComputeRow(float slope) {
    return std::min(std::max((slope - kMinSlope) * kRowsPerSlope, 0.0F), kRowCount - 0.01F);
  }

  // `column` is not negative, and wraps around. Returns nullopt if the pixel has no return.
  std::optional<Ray> GetRay(int column, int row) const;

  // Returns the fraction of the rays towards `box` that reach it, or 0 if none has a return.
  double ComputeVisibleFraction(const Box& box) const;

 private:
  static constexpr float kMinSlope = -1.1F;
  static constexpr float kRowsPerSlope = 80;

  // From the high bits down: the range in 16 bits, and the position in the pixel in 8 bits per
  // axis.
  std::vector<uint32_t> pixels_;
};

}  // namespace anyview
