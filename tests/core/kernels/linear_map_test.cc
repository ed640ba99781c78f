#include "core/kernels/linear_map.h"

#include <gtest/gtest.h>

#include "tests/core/kernels/test_inputs.h"
#include "tests/support/targets.h"

namespace anyview {
namespace {

TEST(LinearMapTest, EqualsScalarLoopOnEveryTarget) {
  constexpr size_t kInputSize = 9;
  Random random(1);
  for (const size_t output_size : {1, 16, 17, 100, 128, 300}) {
    SCOPED_TRACE(output_size);
    const std::vector<float> weights = SampleFloats(kInputSize * output_size, random);
    const std::vector<float> bias = SampleFloats(output_size, random);
    std::vector<float> input = SampleFloats(kInputSize, random);
    input[3] = 0;
    std::vector<float> expected = bias;
    for (size_t i = 0; i < weights.size(); ++i)
      expected[i % output_size] += input[i / output_size] * weights[i];
    const LinearMap map(weights, bias);
    EXPECT_EQ(map.weights(), weights);
    ForEachTarget([&] { EXPECT_EQ(map(input), expected); });
  }
}

}  // namespace
}  // namespace anyview
