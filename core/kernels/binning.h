#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

// Maps a pair of cells to a histogram bin. Lengths are in lattice steps. Pairs beyond the last bin
// are clamped to it.
namespace anyview {

// bin = floor(distance / width) under the Minkowski (Lp) norm of order `norm`. Exact up to L5; for
// higher orders the powers are rounded to double, identically on every CPU.
struct DistanceBins {
  int count = 64;
  int width = 1;
  int norm = 2;

  bool operator==(const DistanceBins&) const = default;
};

// Square-root binning: bin = floor(scale * ApproximateFourthRoot(length²)). The bin width grows
// with the length, so that one histogram resolves both small and large objects.
struct RootBins {
  int count = 1;
  float scale = 1;

  // Returns `count` bins that cover approximately [0, length].
  static RootBins FromMaxLength(int count, double length);

  bool operator==(const RootBins&) const = default;
};

// bin = height bin * ground.count + ground bin, where `ground` bins the horizontal distance and
// `height` the vertical distance.
struct GroundHeightBins {
  RootBins ground;
  RootBins height;

  bool operator==(const GroundHeightBins&) const = default;
};

using Binning = std::variant<DistanceBins, GroundHeightBins>;

inline constexpr int kMaxBins = 256;
inline constexpr int kMaxNorm = 16;
// The maximum distance at which float arithmetic assigns every pair to its exact bin.
inline constexpr int kMaxBinnedDistance = 1024;

// A piecewise-linear fourth root: the float's bit pattern, divided by 4, plus kFourthRootBias.
// Unlike hardware approximations, it is identical on every instruction set.
inline constexpr uint32_t kFourthRootBias = 0x2fa00000;
float ApproximateFourthRoot(float value);

size_t GetBinCount(const Binning& binning);

// Whether there are 1 to kMaxBins bins, none of which starts beyond kMaxBinnedDistance.
bool IsValid(const Binning& binning);

}  // namespace anyview
