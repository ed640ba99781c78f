#include "core/kernels/cube_field.h"

#include <gtest/gtest.h>

#include <bit>
#include <numeric>

#include "tests/core/kernels/test_inputs.h"

namespace anyview {
namespace {

TEST(CubeFieldTest, DecompositionPreservesNorm) {
  Random random(1);
  const std::vector<float> field = SampleFloats(cube::kFeatureCount, random);
  for (size_t permutation = 0; permutation < cube::kPermutationCount; ++permutation) {
    double squared_norm = 0;
    for (const auto& component : cube::DecomposeByParity(field, permutation))
      squared_norm +=
          std::inner_product(component.begin(), component.end(), component.begin(), 0.0);
    EXPECT_NEAR(squared_norm, std::inner_product(field.begin(), field.end(), field.begin(), 0.0),
                1e-2);
  }
}

TEST(CubeFieldTest, WalshHadamardTransformMatchesDefinition) {
  for (unsigned input = 0; input < cube::kParityCount; ++input) {
    std::array<int, cube::kParityCount> values{};
    values[input] = 1;
    cube::ApplyWalshHadamardTransform(values.data());
    for (unsigned i = 0; i < values.size(); ++i)
      EXPECT_EQ(values[i], std::popcount(i & input) % 2 == 0 ? 1 : -1);
  }
}

}  // namespace
}  // namespace anyview
