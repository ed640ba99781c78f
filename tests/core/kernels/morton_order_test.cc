#include "core/kernels/morton_order.h"

#include <gtest/gtest.h>

#include "tests/core/kernels/test_inputs.h"

namespace anyview {
namespace {

TEST(MortonOrderTest, InterleavesCoordinateBitsAndIndexesTheSelection) {
  const CellColumns cells =
      MakeCellColumns({{9, 9, 9}, {2, 0, 0}, {0, 0, 1}, {1, 1, 0}, {1, 0, 0}, {-1, -1, -1}});
  EXPECT_EQ(SortInMortonOrder(cells, std::vector<size_t>{1, 2, 3, 4, 5}),
            (std::vector<size_t>{4, 3, 2, 1, 0}));
}

}  // namespace
}  // namespace anyview
