#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/cloud/lattice.h"
#include "core/cloud/point_cloud.h"
#include "core/cloud/point_statistics.h"

namespace anyview {

// The occupied cells of one view, limited to `cap` cells by bottom-k sampling on HashCell. Its
// content does not depend on insertion order.
class CellSet {
 public:
  struct Entry {
    Cell cell;
    float intensity = 0;  // The maximum over the cell's points.
    uint64_t hash = 0;
  };

  // The difference between two consecutive calls of TakeChanges.
  struct Changes {
    size_t retained_count = 0;  // Entries from this index on are new.
    std::vector<Cell> evicted;
  };

  // A `cap` of 0 means unlimited.
  explicit CellSet(size_t cap) : cap_(cap) {}

  // Inserts the returns of a valid cloud, and adds them to `statistics`.
  void Insert(const PointCloud& cloud, const Lattice& lattice, PointStatistics& statistics);

  // Applies the cap. Until the next Insert, entries() is exactly the sample.
  Changes TakeChanges();

  // In insertion order. Between calls of TakeChanges it may hold up to twice the cap.
  std::span<const Entry> entries() const { return entries_; }

  size_t bytes() const {
    return entries_.capacity() * sizeof(Entry) + slots_.capacity() * sizeof(uint32_t) +
           changes_.evicted.capacity() * sizeof(Cell);
  }

 private:
  void Reserve(size_t point_count);
  void InsertEntry(const Entry& entry);
  uint32_t& FindSlot(const Entry& entry);
  void Rehash(size_t slot_count);
  void EvictExcess();

  size_t cap_;
  uint64_t max_retained_hash_ = std::numeric_limits<uint64_t>::max();
  std::vector<Entry> entries_;
  std::vector<uint32_t> slots_;  // Open addressing: an index into entries_ plus 1; 0 is empty.
  Changes changes_;
};

}  // namespace anyview
