#pragma once

#include <cmath>
#include <initializer_list>
#include <numbers>
#include <span>

#include "core/base/random.h"

namespace anyview::world {

inline constexpr double kPi = std::numbers::pi;

template <typename T>
struct Weighted {
  T value;
  double weight;
};

// Random, with the distributions that procedural generation uses.
class Sampler : public Random {
 public:
  using Random::Random;
  using Random::operator();

  // Shorthand for SampleUniform.
  double operator()(double low, double high) { return SampleUniform(low, high); }

  // `low` and `high` are positive.
  double SampleLogUniform(double low, double high) {
    return low * std::pow(high / low, SampleUniform());
  }
  // Returns a value in [low, high].
  int SampleInteger(int low, int high) {
    return low + static_cast<int>(SampleIndex(high - low + 1));
  }
  double SampleSign() { return SampleBernoulli(0.5) ? 1 : -1; }
  double SampleAngle() { return SampleUniform(-kPi, kPi); }

  // Returns 0 with probability 1 - `probability`, and otherwise a uniform value in [low, high).
  double SampleOrZero(double probability, double low, double high) {
    return SampleBernoulli(probability) ? SampleUniform(low, high) : 0;
  }

  // `choices` is not empty.
  template <typename T>
  T SampleWeighted(std::span<const Weighted<T>> choices) {
    double total = 0;
    for (const Weighted<T>& choice : choices) total += choice.weight;
    double remainder = SampleUniform(0, total);
    for (const Weighted<T>& choice : choices) {
      remainder -= choice.weight;
      if (remainder < 0) return choice.value;
    }
    return choices.back().value;
  }
  template <typename T>
  T SampleWeighted(std::initializer_list<Weighted<T>> choices) {
    return SampleWeighted(std::span<const Weighted<T>>(choices));
  }
};

}  // namespace anyview::world
