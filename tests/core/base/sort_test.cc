#include "core/base/sort.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "core/base/random.h"

namespace anyview {
namespace {

template <typename T>
void ExpectSameOrderAsStdSort(double min_value) {
  Random random(1);
  for (const size_t count : {0, 1, 17, 3000}) {
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(random.SampleUniform(min_value, 500));
    std::vector<T> expected = values;
    std::ranges::sort(expected);
    Sort(values);
    EXPECT_EQ(values, expected);
  }
}

TEST(SortTest, MatchesStdSort) {
  ExpectSameOrderAsStdSort<uint64_t>(0);
  ExpectSameOrderAsStdSort<int32_t>(-500);
  ExpectSameOrderAsStdSort<float>(-500);
  ExpectSameOrderAsStdSort<double>(-500);
}

TEST(SortTest, SortUniqueRemovesDuplicates) {
  std::vector<uint64_t> values = {3, UINT64_MAX, 1, 3, 1};
  SortUnique(values);
  EXPECT_THAT(values, testing::ElementsAre(1, 3, UINT64_MAX));
}

TEST(SortTest, QuantilesIncludeBothExtremes) {
  const std::vector<double> values = {5, 1, 4, 2, 3};
  EXPECT_EQ(ComputeQuantile(values, 0), 1);
  EXPECT_EQ(ComputeQuantile(values, 0.5), 3);
  EXPECT_EQ(ComputeQuantile(values, 1), 5);
}

}  // namespace
}  // namespace anyview
