#include "core/io/natural_order.h"

#include <gtest/gtest.h>

namespace anyview {
namespace {

TEST(NaturalOrderTest, ComparesIntegersAndDecimalsByValue) {
  const std::vector<std::filesystem::path> expected = {
      "0.1.bin", "0.15.bin", "0.2.bin", "9.5.bin", "010.bin", "a2.bin", "a10.bin", "b.9", "b.10"};
  std::vector<std::filesystem::path> paths(expected.rbegin(), expected.rend());
  SortInNaturalOrder(paths);
  EXPECT_EQ(paths, expected);
}

}  // namespace
}  // namespace anyview
