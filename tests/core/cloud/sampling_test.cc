// The lattice, and bottom-k sampling in CellSet and PointSet.

#include <gmock/gmock.h>

#include <set>

#include "core/base/random.h"
#include "core/cloud/cell_set.h"
#include "core/cloud/point_set.h"

namespace anyview {
namespace {

// Returns 2,000 points on 1,000 integer positions, so that many are duplicates.
PointCloud MakeCloudWithDuplicates(Random& random) {
  const auto sample = [&] { return 1.0 + static_cast<double>(random.SampleIndex(10)); };
  PointCloud cloud;
  for (int i = 0; i < 2000; ++i) cloud.points.push_back({sample(), sample(), sample()});
  return cloud;
}

TEST(LatticeTest, QuantizesWithOffsetBoundaries) {
  const Lattice lattice(0.5);
  EXPECT_EQ(lattice.Quantize({0.29, 0.30, -0.21}), (Cell{0, 1, -1}));
  EXPECT_EQ(lattice.Quantize({1 - 1e-9, 0.25 - 1e-9, 0}), lattice.Quantize({1, 0.25, 0}));
  EXPECT_FALSE(lattice.Quantize({6e8, 0, 0}));
  EXPECT_FALSE(lattice.Quantize({0, NAN, 0}));
}

TEST(CellSetTest, ChangesTrackTheCellsWithSmallestHashes) {
  constexpr size_t kCap = 50;
  Random random(1);
  const PointCloud cloud = MakeCloudWithDuplicates(random);
  const Lattice lattice(1);
  for (const size_t chunk_size : {7, 2000}) {
    CellSet cells(kCap);
    PointStatistics statistics;
    std::set<uint64_t> expected_hashes;
    std::set<uint64_t> tracked_hashes;
    for (size_t first = 0; first < cloud.size(); first += chunk_size) {
      const PointCloud chunk = SliceRows(cloud, first, chunk_size);
      for (const Vec3& p : chunk.points) expected_hashes.insert(HashCell(*lattice.Quantize(p)));
      while (expected_hashes.size() > kCap) expected_hashes.erase(*expected_hashes.rbegin());

      cells.Insert(chunk, lattice, statistics);
      const CellSet::Changes changes = cells.TakeChanges();
      for (const Cell& cell : changes.evicted) ASSERT_EQ(tracked_hashes.erase(HashCell(cell)), 1);
      for (const CellSet::Entry& entry : cells.entries().subspan(changes.retained_count))
        ASSERT_TRUE(tracked_hashes.insert(entry.hash).second);
      ASSERT_EQ(tracked_hashes, expected_hashes);
    }
    EXPECT_EQ(statistics.count, 2000);
  }
}

TEST(CellSetTest, KeepsMaximumIntensityOfCell) {
  CellSet cells(0);
  PointStatistics statistics;
  cells.Insert({.points = std::vector<Vec3>(4, {1, 1, 1}), .intensity = {NAN, 3, 9, 5}}, Lattice(1),
               statistics);
  ASSERT_EQ(cells.entries().size(), 1);
  EXPECT_EQ(cells.entries()[0].intensity, 9);
}

TEST(PointSetTest, SampleIsPrefixOfDistinctPointsForAnyOrderAndChunkSize) {
  Random random(1);
  const PointCloud cloud = MakeCloudWithDuplicates(random);
  std::set<Cell> distinct_cells;
  for (const Vec3& p : cloud.points) distinct_cells.insert(*Lattice(1).Quantize(p));
  PointStatistics statistics;
  PointSet all_points(cloud.size());
  all_points.Insert(cloud, statistics);
  ASSERT_EQ(all_points.GetPoints().size(), distinct_cells.size());

  for (const size_t chunk_size : {1, 33, 2000}) {
    const PointCloud shuffled = SelectRows(cloud, random.SamplePermutation(cloud.size()));
    PointSet sample(50);
    for (size_t first = 0; first < cloud.size(); first += chunk_size)
      sample.Insert(SliceRows(shuffled, first, chunk_size), statistics);
    EXPECT_TRUE(std::ranges::equal(sample.GetPoints(), all_points.GetPoints().first(50)));
  }
}

}  // namespace
}  // namespace anyview
