#include "core/kernels/pair_kernel.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/core/kernels/test_inputs.h"
#include "tests/support/reference_counts.h"
#include "tests/support/targets.h"

namespace anyview {
namespace {

Counts CountAllPairs(const std::vector<Cell>& cells, const Binning& binning) {
  Counts counts(GetBinCount(binning));
  CountPairs(MakeCellColumns(cells), {0, cells.size()}, {0, cells.size()}, binning, counts);
  return counts;
}

// Returns cells far from the origin, 3% of them near the lattice's coordinate limits.
std::vector<Cell> SampleCells(size_t count, Random& random) {
  const size_t extent = size_t{4} << random.SampleIndex(9);
  const auto sample_coordinate = [&](int32_t base) {
    return base + static_cast<int32_t>(random.SampleIndex(extent));
  };
  std::vector<Cell> cells(count);
  for (Cell& cell : cells) {
    cell = random.SampleBernoulli(0.03) ? Cell{sample_coordinate(-1000000000),
                                               sample_coordinate(999990000), sample_coordinate(0)}
                                        : Cell{sample_coordinate(100000000),
                                               sample_coordinate(-70000000), sample_coordinate(-3)};
  }
  return cells;
}

TEST(PairKernelTest, CountsRightTriangleUnderEachNorm) {
  const std::vector<Cell> cells = {{0, 0, 0}, {3, 0, 0}, {0, 4, 0}};
  ForEachTarget([&] {
    EXPECT_EQ(CountAllPairs(cells, DistanceBins{8, 1, 2}), (Counts{0, 0, 0, 1, 1, 1, 0, 0}));
    EXPECT_EQ(CountAllPairs(cells, DistanceBins{8, 1, 1}), (Counts{0, 0, 0, 1, 1, 0, 0, 1}));
    EXPECT_EQ(CountAllPairs(cells, DistanceBins{8, 1, 3}), (Counts{0, 0, 0, 1, 2, 0, 0, 0}));
    EXPECT_EQ(CountAllPairs(cells, DistanceBins{8, 1, 16}), (Counts{0, 0, 0, 1, 2, 0, 0, 0}));
    EXPECT_EQ(CountAllPairs(cells, DistanceBins{2, 4, 2}), (Counts{1, 2}));
  });
}

TEST(PairKernelTest, MatchesReferenceOnEveryTarget) {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::vector<Cell> cells = SampleCells(seed < 40 ? seed : random.SampleIndex(400), random);
    const Binning binning = SampleBinning(random);
    ASSERT_TRUE(IsValid(binning));
    const Counts expected = ComputeReferenceCounts(cells, binning);
    ForEachTarget([&] { EXPECT_EQ(CountAllPairs(cells, binning), expected); });
  }
}

TEST(PairKernelTest, BinsDistancesAtBinEdgesExactly) {
  for (int width = 1; width <= 64; ++width) {
    SCOPED_TRACE(width);
    const DistanceBins bins{std::min(kMaxBins, kMaxBinnedDistance / width), width};
    std::vector<Cell> cells;
    for (int edge = 0; edge < bins.count; ++edge) {
      const int length = edge * width;
      cells.push_back({length, 0, 0});
      // A squared distance just below that of the bin edge.
      const int remainder = std::max(0, 2 * length - 2);
      const auto y = static_cast<int>(std::sqrt(remainder));
      cells.push_back({length - 1, y, static_cast<int>(std::sqrt(remainder - y * y))});
    }
    const Counts expected = ComputeReferenceCounts(cells, bins);
    ForEachTarget([&] { EXPECT_EQ(CountAllPairs(cells, bins), expected); });
  }
}

TEST(PairKernelTest, CountsOnlyGivenRowsAndColumns) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::vector<Cell> cells = SampleCells(90, random);
    const Binning binning = SampleBinning(random);
    const IndexRange rows{random.SampleIndex(60), 30 + random.SampleIndex(61)};
    const IndexRange columns{random.SampleIndex(60), 30 + random.SampleIndex(61)};
    Counts expected(GetBinCount(binning), 5);
    for (size_t i = rows.begin; i < rows.end; ++i) {
      for (size_t j = columns.begin; j < std::min(i, columns.end); ++j)
        ++expected[ComputeReferenceBin(binning, cells[i], cells[j])];
    }
    ForEachTarget([&] {
      Counts counts(expected.size(), 5);
      CountPairs(MakeCellColumns(cells), rows, columns, binning, counts);
      EXPECT_EQ(counts, expected);
    });
  }
}

TEST(PairKernelTest, DoesNotOverflowIfAllPairsShareOneBin) {
  std::vector<Cell> cells(9000);
  for (size_t i = 0; i < cells.size(); ++i) cells[i].x = static_cast<int32_t>(i) * 100;
  ForEachTarget(
      [&] { EXPECT_EQ(CountAllPairs(cells, DistanceBins{64, 1}).back(), 9000 * 8999 / 2); });
}

}  // namespace
}  // namespace anyview
