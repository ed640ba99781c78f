#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace anyview {

// The SplitMix64 finalizer.
inline uint64_t MixBits(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// The SplitMix64 generator. Give each parallel task its own `stream`, so that results do not depend
// on the thread count. Never draw twice within one function call's arguments or one arithmetic
// expression: C++ leaves their evaluation order unspecified. Braced initializer lists are ordered.
class Random {
 public:
  explicit Random(uint64_t seed, uint64_t stream = 0) : state_(MixBits(MixBits(seed) + stream)) {}

  // Satisfies std::uniform_random_bit_generator.
  using result_type = uint64_t;
  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() { return std::numeric_limits<uint64_t>::max(); }
  uint64_t operator()() { return MixBits(state_ += 0x9e3779b97f4a7c15); }

  // Returns a value in [low, high).
  double SampleUniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>((*this)() >> 11) * 0x1p-53;
  }
  bool SampleBernoulli(double probability) { return SampleUniform() < probability; }
  // Returns a value in [0, count). `count` must be positive.
  size_t SampleIndex(size_t count) { return (*this)() % count; }
  // The mean is 0.
  double SampleNormal(double standard_deviation);
  size_t SamplePoisson(double mean);
  // Returns a permutation of [0, count).
  std::vector<size_t> SamplePermutation(size_t count);

 private:
  uint64_t state_;
};

}  // namespace anyview
