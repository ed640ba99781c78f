#include "core/kernels/gemm.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>

#include "tests/core/kernels/test_inputs.h"
#include "tests/support/targets.h"

namespace anyview {
namespace {

MatrixView MakeView(const std::vector<float>& values, size_t rows, size_t columns,
                    bool is_transposed) {
  return {values.data(), rows, columns, is_transposed ? 1 : columns, is_transposed ? rows : 1};
}

// The shapes cover every micro-kernel width, partial tiles, several blocks, and empty operands.
TEST(GemmTest, MatchesReferenceForEveryLayoutOnEveryTarget) {
  Random random(1);
  for (const auto& shape : std::vector<std::array<size_t, 3>>{{1, 1, 1},
                                                              {6, 5, 16},
                                                              {13, 7, 32},
                                                              {12, 3, 48},
                                                              {7, 400, 64},
                                                              {5, 9, 39},
                                                              {13, 4, 530},
                                                              {7, 195, 140},
                                                              {0, 3, 3},
                                                              {3, 0, 3},
                                                              {3, 3, 0}}) {
    const size_t row_count = shape[0];
    const size_t depth = shape[1];
    const size_t column_count = shape[2];
    const std::vector<float> a_values = SampleFloats(row_count * depth, random);
    const std::vector<float> b_values = SampleFloats(depth * column_count, random);
    const std::vector<float> initial = SampleFloats(row_count * column_count, random);
    for (int layout = 0; layout < 4; ++layout) {
      SCOPED_TRACE(::testing::PrintToString(shape) + " layout " + std::to_string(layout));
      const MatrixView a = MakeView(a_values, row_count, depth, layout % 2 == 1);
      const MatrixView b = MakeView(b_values, depth, column_count, layout >= 2);
      std::vector<double> expected(initial.begin(), initial.end());
      for (size_t i = 0; i < expected.size(); ++i) {
        for (size_t k = 0; k < depth; ++k)
          expected[i] += double{a.at(i / column_count, k)} * b.at(k, i % column_count);
      }
      ForEachTarget([&] {
        std::vector<float> sums = initial;
        AddMatrixProduct(a, b, sums.data());
        for (size_t i = 0; i < sums.size(); ++i) ASSERT_NEAR(sums[i], expected[i], 1e-4) << i;
      });
    }
  }
}

}  // namespace
}  // namespace anyview
