#include "core/simulate/world/ground.h"

namespace anyview::world {

void Ground::Randomize(Sampler& random) {
  const double slope = random.SampleBernoulli(0.2) ? 0.05 : 0.01;
  slope_x_ = slope * random(-1.5, 1.5);
  slope_y_ = slope * random(-0.7, 0.7);
  kerb_height_ = random(0.06, 0.2);
  grass_height_ = random.SampleLogUniform(0.03, 0.25);
  // Each octave is a product of sinusoids, with about the same peak gradient.
  const double gradient = random.SampleLogUniform(0.003, 0.025);
  for (const int base_frequency : {1, 3, 7, 15}) {
    std::array<std::array<float, kGridSize>, 2> waves;
    for (auto& wave : waves) {
      const double step = 2 * kPi * random.SampleInteger(base_frequency, 2 * base_frequency);
      const double phase = random.SampleAngle();
      for (int i = 0; i < kGridSize; ++i) wave[i] = std::sin(phase + step * i / kGridSize);
    }
    const auto amplitude = static_cast<float>(gradient * random(0.3, 1) * kGridSize * kCellSize /
                                              (3 * kPi * base_frequency));
    for (int row = 0; row < kGridSize; ++row) {
      for (int column = 0; column < kGridSize; ++column)
        heights_[row * kGridSize + column] += amplitude * waves[0][row] * waves[1][column];
    }
  }
}

void Ground::AddBank(double start, double run, double height) {
  for (int row = 0; row < kGridSize; ++row) {
    const double y = kCellSize * static_cast<float>(row < kGridSize / 2 ? row : row - kGridSize);
    const double distance = start > 0 ? y - start : start - y;
    const auto rise = static_cast<float>(height * std::clamp(distance / run, 0.0, 1.0));
    for (int column = 0; column < kGridSize; ++column) heights_[row * kGridSize + column] += rise;
  }
}

void Ground::SetSurface(const Area& area, Surface surface) {
  patches_.push_back({static_cast<float>(area.x.center()), static_cast<float>(area.y.center()),
                      static_cast<float>(area.x.size() / 2), static_cast<float>(area.y.size() / 2),
                      surface});
}

}  // namespace anyview::world
