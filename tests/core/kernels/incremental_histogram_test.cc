#include "core/kernels/incremental_histogram.h"

#include <gtest/gtest.h>

#include <set>

#include "tests/core/kernels/test_inputs.h"
#include "tests/support/reference_counts.h"
#include "tests/support/targets.h"

namespace anyview {
namespace {

TEST(IncrementalHistogramTest, MatchesReferenceOverRetainedCellsAfterEachChunk) {
  const Lattice lattice(0.1);
  for (uint64_t seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Binning binning = SampleBinning(random);
    const size_t cap = seed % 4 == 0 ? 0 : 8 + random.SampleIndex(120);
    ForEachTarget([&] {
      IncrementalHistogram histogram(binning, cap);
      std::set<Cell> all_cells;
      PointStatistics statistics;
      for (int chunk_index = 0; chunk_index < 10; ++chunk_index) {
        PointCloud chunk{.points = std::vector<Vec3>(random.SampleIndex(cap == 0 ? 30 : 150))};
        for (Vec3& p : chunk.points) {
          p = {random.SampleUniform(5, 9), random.SampleUniform(0, 0.3),
               random.SampleUniform(0, 2)};
          all_cells.insert(lattice.Quantize(p).value());
        }
        histogram.Insert(chunk, lattice, statistics);
        if (random.SampleBernoulli(0.3)) continue;
        histogram.Update();
        std::vector<Cell> retained(all_cells.begin(), all_cells.end());
        std::ranges::sort(retained, {}, HashCell);
        if (cap > 0) retained.resize(std::min(cap, retained.size()));
        ASSERT_EQ(Counts(histogram.counts().begin(), histogram.counts().end()),
                  ComputeReferenceCounts(retained, binning));
      }
    });
  }
}

}  // namespace
}  // namespace anyview
