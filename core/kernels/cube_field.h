#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

// Feature fields on cubic grids, and the full octahedral group that acts on them: 6 axis
// permutations times 8 reflections.
namespace anyview::cube {

inline constexpr size_t kGridSize = 6;
// Two triples with one value per axis, which reflections leave unchanged, followed by two scalars.
inline constexpr size_t kChannelCount = 8;
inline constexpr size_t kGridCount = 2;
inline constexpr size_t kFeatureCount =
    kGridCount * kGridSize * kGridSize * kGridSize * kChannelCount;

inline constexpr size_t kPermutationCount = 6;
inline constexpr size_t kUprightPermutationCount = 2;  // The first permutations, which fix z.
inline constexpr size_t kParityCount = 8;

// Returns the index of the node's first channel.
constexpr size_t GetNodeIndex(size_t grid, size_t x, size_t y, size_t z) {
  return (((grid * kGridSize + x) * kGridSize + y) * kGridSize + z) * kChannelCount;
}

// A field decomposed by parity: bit i of a component's index is set if it is odd along axis i. A
// reflection only changes the components' signs, so one dot product per component yields the dot
// products of all 8 reflections.
using ParityComponents = std::array<std::vector<float>, kParityCount>;

// Permutes the axes, then decomposes the field. `permutation` 0 is the identity. The transform is
// orthogonal.
ParityComponents DecomposeByParity(std::span<const float> features, size_t permutation);

// The in-place fast Walsh-Hadamard transform of 8 values, without normalization. Maps per-component
// dot products to per-reflection dot products.
template <typename T>
void ApplyWalshHadamardTransform(T* values) {
#pragma GCC unroll 3
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t bit = size_t{1} << axis;
#pragma GCC unroll 8
    for (size_t i = 0; i < kParityCount; ++i) {
      if ((i & bit) != 0) continue;
      const T difference = values[i] - values[i | bit];
      values[i] = values[i] + values[i | bit];
      values[i | bit] = difference;
    }
  }
}

}  // namespace anyview::cube
