#pragma once

#include <cstdint>
#include <vector>

#include "core/simulate/world/body.h"

namespace anyview::world {

// An axis-aligned rectangle on the ground.
struct Area {
  Interval x, y;

  double size() const { return x.size() * y.size(); }
};

// Pavement and grass are one kerb height above the road.
enum class Surface : uint8_t { kRoad, kPavement, kGrass };

// A height field, in the world's frame: a plane, periodic undulation, and kerbs.
class Ground {
 public:
  // Flat pavement at z = 0.
  Ground() : heights_(kGridSize * kGridSize) {}

  // Adds a random slope and undulation, and selects the kerb and grass heights.
  void Randomize(Sampler& random);
  // Raises the ground by up to `height` over `run` metres, from y = `start` away from y = 0.
  void AddBank(double start, double run, double height);
  // Where areas overlap, the last one applies.
  void SetSurface(const Area& area, Surface surface);

  Surface GetSurface(float x, float y) const {
    for (auto patch = patches_.rbegin(); patch != patches_.rend(); ++patch) {
      if (std::abs(y - patch->y) <= patch->half_y && std::abs(x - patch->x) <= patch->half_x)
        return patch->surface;
    }
    return Surface::kPavement;
  }

  // The height of the road surface, which continues beneath pavement and grass.
  float GetBaseHeight(float x, float y) const {
    // The offset makes truncation equal to floor.
    const float u = x / kCellSize + 8 * kGridSize;
    const float v = y / kCellSize + 8 * kGridSize;
    const int column = static_cast<int>(u);
    const int row = static_cast<int>(v);
    const auto interpolate_row = [&](int index) {
      const float* heights = &heights_[(index & (kGridSize - 1)) * kGridSize];
      const float left = heights[column & (kGridSize - 1)];
      return left + (u - column) * (heights[(column + 1) & (kGridSize - 1)] - left);
    };
    const float lower = interpolate_row(row);
    return slope_x_ * x + slope_y_ * y + lower + (v - row) * (interpolate_row(row + 1) - lower);
  }

  float GetHeight(float x, float y) const {
    return GetBaseHeight(x, y) + (GetSurface(x, y) == Surface::kRoad ? 0 : kerb_height_);
  }

  float kerb_height() const { return kerb_height_; }
  float grass_height() const { return grass_height_; }

 private:
  static constexpr int kGridSize = 128;
  static constexpr float kCellSize = 2;

  struct Patch {
    float x, y, half_x, half_y;
    Surface surface;
  };

  std::vector<float> heights_;
  std::vector<Patch> patches_;
  float slope_x_ = 0;
  float slope_y_ = 0;
  float kerb_height_ = 0;
  float grass_height_ = 0;
};

}  // namespace anyview::world
