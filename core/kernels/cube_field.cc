#include "core/kernels/cube_field.h"

#include <Eigen/Core>
#include <cmath>

namespace anyview::cube {

ParityComponents DecomposeByParity(std::span<const float> features, size_t permutation) {
  constexpr std::array<std::array<size_t, 3>, kPermutationCount> kAxisPermutations = {
      {{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}};
  constexpr size_t kHalfSize = kGridSize / 2;
  constexpr size_t kOctantNodeCount = kHalfSize * kHalfSize * kHalfSize;
  using Channels = Eigen::Array<float, kChannelCount, 1>;

  const auto [a, b, c] = kAxisPermutations[permutation];
  ParityComponents components;
  for (std::vector<float>& component : components) component.resize(kFeatureCount / kParityCount);
  for (size_t node = 0; node < kGridCount * kOctantNodeCount; ++node) {
    const std::array<size_t, 3> position = {node / kHalfSize / kHalfSize % kHalfSize,
                                            node / kHalfSize % kHalfSize, node % kHalfSize};
    std::array<Channels, kParityCount> reflected;
    for (size_t reflection = 0; reflection < kParityCount; ++reflection) {
      std::array<size_t, 3> source{};
      for (size_t i = 0; i < 3; ++i)
        source[kAxisPermutations[permutation][i]] =
            (reflection >> i & 1) != 0 ? kGridSize - 1 - position[i] : position[i];
      const float* v =
          &features[GetNodeIndex(node / kOctantNodeCount, source[0], source[1], source[2])];
      reflected[reflection] = Channels{v[a], v[b], v[c], v[3 + a], v[3 + b], v[3 + c], v[6], v[7]};
    }
    ApplyWalshHadamardTransform(reflected.data());
    for (size_t parity = 0; parity < kParityCount; ++parity)
      Channels::Map(&components[parity][node * kChannelCount]) =
          reflected[parity] * std::sqrt(1.0F / kParityCount);
  }
  return components;
}

}  // namespace anyview::cube
