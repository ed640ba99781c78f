#include "core/kernels/dense_layer.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/core/kernels/test_inputs.h"
#include "tests/support/targets.h"

namespace anyview {
namespace {

TEST(DenseLayerTest, EqualsScalarLoopOnEveryTarget) {
  constexpr size_t kInputSize = 39;
  Random random(1);
  for (const auto& [row_count, output_size] :
       {std::pair<size_t, size_t>(1, 16), {6, 48}, {9, 128}}) {
    const DenseLayer layer{SampleFloats(kInputSize * output_size, random),
                           SampleFloats(output_size, random)};
    std::vector<float> input = SampleFloats(row_count * kInputSize, random);
    // An input that is zero in all rows of a tile is skipped.
    for (float& value : input) value = random.SampleBernoulli(0.7) ? 0 : value;
    std::vector<float> expected(row_count * output_size);
    for (size_t i = 0; i < expected.size(); ++i) {
      expected[i] = layer.bias[i % output_size];
      for (size_t k = 0; k < kInputSize; ++k)
        expected[i] += input[i / output_size * kInputSize + k] *
                       layer.weights[k * output_size + i % output_size];
    }
    for (const Activation activation : {Activation::kIdentity, Activation::kRelu}) {
      if (activation == Activation::kRelu) {
        for (float& value : expected) value = std::max(value, 0.0F);
      }
      ForEachTarget([&] {
        std::vector<float> output(expected.size());
        ApplyDenseLayer(layer, activation, input, output.data());
        EXPECT_EQ(output, expected);
      });
    }
  }
}

TEST(DenseLayerTest, PoolsColumnsOnEveryTarget) {
  constexpr size_t kColumnCount = 32;
  constexpr size_t kRowCount = 4;
  Random random(1);
  const std::vector<float> rows = SampleFloats(kRowCount * kColumnCount, random);
  ForEachTarget([&] {
    std::vector<float> means(kColumnCount);
    std::vector<float> maxima(kColumnCount);
    std::vector<int32_t> argmax(kColumnCount);
    ComputeColumnMeans(rows, means);
    ComputeColumnMaxima(rows, maxima, argmax.data());
    for (size_t column = 0; column < kColumnCount; ++column) {
      float sum = 0;
      for (size_t row = 0; row < kRowCount; ++row) {
        sum += rows[row * kColumnCount + column];
        EXPECT_LE(rows[row * kColumnCount + column], maxima[column]);
      }
      EXPECT_EQ(means[column], sum / kRowCount);
      EXPECT_EQ(maxima[column], rows[argmax[column] * kColumnCount + column]);
    }
  });
}

}  // namespace
}  // namespace anyview
