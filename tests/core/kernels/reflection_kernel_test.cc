#include "core/kernels/reflection_kernel.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/core/kernels/test_inputs.h"
#include "tests/support/targets.h"

namespace anyview {
namespace {

TEST(ReflectionKernelTest, MatchesDefinitionIdenticallyOnEveryTarget) {
  constexpr size_t kLandmarkCount = 37;
  Random random(1);
  cube::ParityComponents terms;
  for (auto& term : terms) term = SampleFloats(kLandmarkCount, random);
  const ReflectionWeights weights = {1, 2, 3, 4, 5, 6, 7, 8};
  std::vector<float> first_target_sums;
  ForEachTarget([&] {
    std::vector<float> sums(kLandmarkCount, 1);
    AddReflectionSimilarities(terms, 5, weights, sums);
    if (first_target_sums.empty()) first_target_sums = sums;
    EXPECT_EQ(sums, first_target_sums);
  });
  for (size_t i = 0; i < kLandmarkCount; ++i) {
    std::array<double, cube::kParityCount> distances{};
    for (size_t p = 0; p < distances.size(); ++p) distances[p] = terms[p][i];
    cube::ApplyWalshHadamardTransform(distances.data());
    double expected = 1;
    for (size_t r = 0; r < distances.size(); ++r)
      expected += weights[r] * std::pow(1 + (distances[r] + 5) / 8, -8);
    EXPECT_NEAR(first_target_sums.at(i), expected, 1e-5 * expected);
  }
}

}  // namespace
}  // namespace anyview
