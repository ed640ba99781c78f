#include "core/track/assignment.h"

#include <gmock/gmock.h>

#include <set>

#include "core/base/random.h"

namespace anyview {
namespace {

using GainMatrix = std::vector<std::vector<double>>;

double ComputeBestGain(const GainMatrix& gains, size_t row = 0, uint32_t used_columns = 0) {
  if (row == gains.size()) return 0;
  double best = ComputeBestGain(gains, row + 1, used_columns);
  for (size_t column = 0; column < gains[row].size(); ++column) {
    if ((used_columns >> column & 1) != 0 || gains[row][column] <= 0) continue;
    best = std::max(
        best, gains[row][column] + ComputeBestGain(gains, row + 1, used_columns | 1U << column));
  }
  return best;
}

TEST(AssignmentTest, PrefersTheBestTotalToTheBestEdge) {
  const std::vector<AssignmentEdge> edges = {{0, 0, 5}, {0, 1, 4}, {1, 0, 4}, {2, 2, -1}};
  EXPECT_THAT(SolveAssignment(3, 3, edges), testing::ElementsAre(1, 0, -1));
}

TEST(AssignmentTest, MatchesExhaustiveSearch) {
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const size_t column_count = random.SampleIndex(7);
    GainMatrix gains(random.SampleIndex(7), std::vector<double>(column_count));
    std::vector<AssignmentEdge> edges;
    for (uint32_t row = 0; row < gains.size(); ++row) {
      for (uint32_t column = 0; column < column_count; ++column) {
        if (random.SampleBernoulli(0.3)) continue;
        // Integers give ties.
        gains[row][column] = std::round(random.SampleUniform(-2, 8));
        edges.push_back({row, column, gains[row][column]});
      }
    }
    const std::vector<int> columns = SolveAssignment(gains.size(), column_count, edges);
    std::set<int> used_columns;
    double total = 0;
    for (size_t row = 0; row < gains.size(); ++row) {
      if (columns[row] < 0) continue;
      ASSERT_TRUE(used_columns.insert(columns[row]).second) << trial;
      total += gains[row][columns[row]];
    }
    ASSERT_EQ(total, ComputeBestGain(gains)) << trial;
  }
}

}  // namespace
}  // namespace anyview
