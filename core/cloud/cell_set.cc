#include "core/cloud/cell_set.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace anyview {
namespace {

// Batched eviction makes insertion amortized constant time.
constexpr size_t kOverallocationFactor = 2;
// At this load factor most probes end on their first slot.
constexpr size_t kSlotsPerEntry = 4;

bool CompareByHash(const CellSet::Entry& a, const CellSet::Entry& b) {
  return a.hash != b.hash ? a.hash < b.hash : a.cell < b.cell;
}

// Returns the entry at index `rank` in CompareByHash order. Hashes are uniform, so one radix pass
// leaves few candidates to sort.
CellSet::Entry SelectNthEntry(std::span<const CellSet::Entry> entries, size_t rank,
                              uint64_t max_hash) {
  const int shift = std::max(0, static_cast<int>(std::bit_width(max_hash)) - 8);
  std::array<uint32_t, 256> counts{};
  for (const auto& entry : entries) ++counts[entry.hash >> shift];
  size_t bucket = 0;
  for (; counts[bucket] <= rank; ++bucket) rank -= counts[bucket];
  std::vector<CellSet::Entry> candidates;
  candidates.reserve(counts[bucket]);
  for (const auto& entry : entries) {
    if (entry.hash >> shift == bucket) candidates.push_back(entry);
  }
  std::ranges::sort(candidates, CompareByHash);
  return candidates[rank];
}

}  // namespace

void CellSet::Insert(const PointCloud& cloud, const Lattice& lattice, PointStatistics& statistics) {
  Reserve(cloud.size());
  PointStatistics updated = statistics;  // A local copy stays in registers.

  ForEachReturn(cloud, [&](size_t i, const Vec3& point) {
    const std::optional<Cell> cell = lattice.Quantize(point);
    if (!cell) return;
    const float intensity = cloud.intensity.empty() ? 0 : cloud.intensity[i];
    const uint64_t hash = HashCell(*cell);
    if (hash <= max_retained_hash_)
      InsertEntry({*cell, std::isfinite(intensity) ? intensity : 0, hash});
    updated.Include(point);
  });
  statistics = updated;
}

void CellSet::Reserve(size_t point_count) {
  // Many points share a cell, so an unlimited set reserves at most 4096 entries.
  const size_t max_entry_count = cap_ == 0 ? size_t{1} << 12 : kOverallocationFactor * cap_;
  const size_t slot_count =
      std::bit_ceil(kSlotsPerEntry * std::min(entries_.size() + point_count, max_entry_count));
  if (slot_count <= slots_.size()) return;
  entries_.reserve(std::min(slot_count / kSlotsPerEntry, max_entry_count));
  Rehash(slot_count);
}

CellSet::Changes CellSet::TakeChanges() {
  EvictExcess();
  return std::exchange(changes_, Changes{.retained_count = entries_.size()});
}

void CellSet::InsertEntry(const Entry& entry) {
  if (kSlotsPerEntry * entries_.size() >= slots_.size()) {
    Rehash(std::bit_ceil(kSlotsPerEntry * (entries_.size() + 1)));
  }
  uint32_t& slot = FindSlot(entry);
  if (slot != 0) {
    float& intensity = entries_[slot - 1].intensity;
    intensity = std::max(intensity, entry.intensity);
    return;
  }
  entries_.push_back(entry);
  slot = static_cast<uint32_t>(entries_.size());
  if (entries_.size() == kOverallocationFactor * cap_) EvictExcess();
}

uint32_t& CellSet::FindSlot(const Entry& entry) {
  const size_t mask = slots_.size() - 1;
  size_t index = entry.hash & mask;
  while (slots_[index] != 0 && entries_[slots_[index] - 1].cell != entry.cell) {
    index = (index + 1) & mask;
  }
  return slots_[index];
}

void CellSet::Rehash(size_t slot_count) {
  slots_.assign(slot_count, 0);
  for (size_t i = 0; i < entries_.size(); ++i) FindSlot(entries_[i]) = static_cast<uint32_t>(i + 1);
}

void CellSet::EvictExcess() {
  if (cap_ == 0 || entries_.size() <= cap_) return;
  const Entry last = SelectNthEntry(entries_, cap_ - 1, max_retained_hash_);
  const auto is_evicted = [&](const Entry& entry) { return CompareByHash(last, entry); };
  for (const Entry& entry : std::span(entries_).first(changes_.retained_count)) {
    if (!is_evicted(entry)) continue;
    changes_.evicted.push_back(entry.cell);
    --changes_.retained_count;
  }
  // Branch-free, since eviction is unpredictable.
  size_t kept_count = 0;
  for (const Entry entry : entries_) {
    entries_[kept_count] = entry;
    kept_count += is_evicted(entry) ? 0 : 1;
  }
  entries_.resize(kept_count);
  max_retained_hash_ = last.hash;
  slots_.clear();  // The next insertion rebuilds the hash table.
}

}  // namespace anyview
