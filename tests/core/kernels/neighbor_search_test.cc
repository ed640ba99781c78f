#include "core/kernels/neighbor_search.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/base/random.h"
#include "tests/support/targets.h"

namespace anyview {
namespace {

struct TestNode {
  int row;
  int column;
  float x;
  float y;
  float bottom;
  float top;
};

// Up to two nodes in each of 20 x 20 cells of size 1.
std::vector<TestNode> MakeTestNodes(Random& random) {
  std::vector<TestNode> nodes;
  for (int i = 0; i < 800; ++i) {
    if (random.SampleBernoulli(0.4)) continue;
    const int row = i / 40 - 10;
    const int column = i / 2 % 20 - 10;
    const auto sample = [&](int low) { return static_cast<float>(low + random.SampleUniform()); };
    nodes.push_back({row, column, sample(column), sample(row), sample(i % 2), sample(i % 2 + 1)});
  }
  return nodes;
}

TEST(NeighborSearchTest, MatchesExhaustiveSearchOnEveryTarget) {
  ForEachTarget([] {
    Random random(1);
    const std::vector<TestNode> nodes = MakeTestNodes(random);
    NeighborSearch search(nodes.size());
    std::vector<uint32_t> outer(nodes.size() + NeighborSearch::kPadding);
    std::vector<uint32_t> inner = outer;
    for (size_t i = 0; i < nodes.size(); ++i) {
      const TestNode& node = nodes[i];
      search.SetNode(i, node.row, node.column, node.x, node.y, node.bottom, node.top);
      outer[i] = random.SampleIndex(2);
      inner[i] = random.SampleIndex(2);
    }
    size_t total_count = 0;
    for (uint32_t i = 0; i < nodes.size(); ++i) {
      const NeighborSearch::Query query{
          static_cast<int>(i % 5), static_cast<int>(i % 11), 0.6F, 0.8F, 0.2F, 0.3F, 1, 0.4F, 0.1F};
      const auto neighbors = search.FindNeighbors(i, query, {outer.data(), 0}, {inner.data(), 1});
      std::vector<std::pair<uint32_t, float>> actual;
      for (const uint32_t j : neighbors)
        actual.emplace_back(j, search.GetSquaredDistance(actual.size()));
      std::vector<std::pair<uint32_t, float>> expected;
      for (uint32_t j = i + 1; j < nodes.size(); ++j) {
        const TestNode& a = nodes[i];
        const TestNode& b = nodes[j];
        const float along = ((b.x - a.x) * 0.6F + (b.y - a.y) * 0.8F) * 0.2F;
        const float across = ((b.x - a.x) * 0.8F - (b.y - a.y) * 0.6F) * 0.3F;
        const float distance = along * along + across * across;
        const bool is_connected = outer[j] == 0 && (inner[j] == 1 || distance > 0.4F);
        if (b.row - a.row <= query.row_radius &&
            std::abs(b.column - a.column) <= query.column_radius && distance <= 1 &&
            std::max(b.bottom - a.top, a.bottom - b.top) <= 0.1F && !is_connected)
          expected.emplace_back(j, distance);
      }
      ASSERT_EQ(actual, expected) << i;
      total_count += actual.size();
    }
    EXPECT_GT(total_count, nodes.size());
  });
}

}  // namespace
}  // namespace anyview
