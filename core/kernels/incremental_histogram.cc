#include "core/kernels/incremental_histogram.h"

#include <algorithm>

#include "core/kernels/pair_kernel.h"

namespace anyview {
namespace {

CellColumns ConcatenateCells(std::span<const CellSet::Entry> entries,
                             std::span<const Cell> extra_cells) {
  CellColumns columns(entries.size() + extra_cells.size());
  for (size_t i = 0; i < entries.size(); ++i) columns.Set(i, entries[i].cell);
  for (size_t i = 0; i < extra_cells.size(); ++i) columns.Set(entries.size() + i, extra_cells[i]);
  return columns;
}

}  // namespace

IncrementalHistogram::IncrementalHistogram(const Binning& binning, size_t cap)
    : binning_(binning), cells_(cap), counts_(GetBinCount(binning)) {}

void IncrementalHistogram::Update() {
  auto [retained_count, evicted] = cells_.TakeChanges();
  const auto entries = cells_.entries();
  if (retained_count == entries.size()) return;
  // At 40% evictions or more, a full recount visits fewer pairs than a subtraction.
  if (5 * evicted.size() >= 2 * retained_count) {
    std::ranges::fill(counts_, 0);
    retained_count = 0;
  } else if (!evicted.empty()) {
    SubtractPairs(ConcatenateCells(entries.first(retained_count), evicted), retained_count,
                  binning_, counts_);
  }
  CountPairs(ConcatenateCells(entries, {}), {retained_count, entries.size()}, {0, entries.size()},
             binning_, counts_);
}

void SubtractPairs(const CellColumns& cells, size_t first, const Binning& binning,
                   std::span<int64_t> counts) {
  std::vector<int64_t> removed_counts(counts.size());
  CountPairs(cells, {first, cells.size()}, {0, cells.size()}, binning, removed_counts);
  for (size_t bin = 0; bin < counts.size(); ++bin) counts[bin] -= removed_counts[bin];
}

}  // namespace anyview
