// Histograms of the bytes in vectors. Highway compiles this file once per target.

#if defined(ANYVIEW_BYTE_COUNTER_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef ANYVIEW_BYTE_COUNTER_INL_H_
#undef ANYVIEW_BYTE_COUNTER_INL_H_
#else
#define ANYVIEW_BYTE_COUNTER_INL_H_
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace anyview::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::CappedTag<uint32_t, 16>;
using Words = hn::Vec<WordTag>;
using SumTag = hn::Repartition<uint64_t, WordTag>;
using Sums = hn::Vec<SumTag>;

#if HWY_TARGET == HWY_SCALAR  // A single lane cannot be repartitioned.
using ByteCountTag = WordTag;
HWY_INLINE Sums WidenCounts(Words byte_count) { return hn::Set(SumTag(), hn::GetLane(byte_count)); }
#else
using ByteCountTag = hn::Repartition<uint8_t, WordTag>;
HWY_INLINE Sums WidenCounts(hn::Vec<ByteCountTag> byte_count) { return hn::SumsOf8(byte_count); }
#endif
using ByteCounts = hn::Vec<ByteCountTag>;

// Both counters count byte values below `bin_count`, where bin_count <= 2^kBits and 3 <= kBits <=
// 8, and may add padding to bin 0. Call Add any number of times, then Finish, then GetCount.

// Bit slicing: eight vectors of bytes are transposed into eight bit planes. The low three planes
// are decoded into one mask per value of the low bits, and the others into one mask per value of
// the high bits. A bin's count is the population count of the AND of its two masks.
template <int kBits>
class BitSlicedCounter {
 public:
  HWY_INLINE explicit BitSlicedCounter(size_t bin_count) : high_value_count_((bin_count + 7) / 8) {
    for (size_t bin = 0; bin < 8 * high_value_count_; ++bin) sums_[bin] = hn::Zero(SumTag());
  }

  // `vector_count` is the number of earlier calls; the caller keeps it in a register.
  HWY_INLINE void Add(Words bytes, size_t vector_count) {
    buffer_[vector_count % kCapacity] = bytes;
    if ((vector_count + 1) % kCapacity == 0) FlushBuffer(kCapacity);
  }
  HWY_INLINE void Finish(size_t vector_count) { FlushBuffer(vector_count % kCapacity); }

  HWY_INLINE int64_t GetCount(size_t bin) const {
    return static_cast<int64_t>(hn::GetLane(hn::SumOfLanes(SumTag(), sums_[bin])));
  }

 private:
  // Groups of eight vectors are counted in batches that fit in the L1 cache.
  static constexpr size_t kGroupCount = kBits <= 7 ? 16 : 8;
  static constexpr size_t kCapacity = 8 * kGroupCount;
  static constexpr size_t kHighMaskCount = size_t{1} << (kBits - 3);

  HWY_NOINLINE void FlushBuffer(size_t buffered_count) {
    const size_t group_count = (buffered_count + 7) / 8;
    for (size_t i = buffered_count; i < 8 * group_count; ++i) buffer_[i] = hn::Zero(WordTag());
    for (size_t group = 0; group < group_count; ++group) MakeMasks(group);
    for (size_t high = 0; high < high_value_count_; ++high) CountEightBins(high, group_count);
  }

  template <int kDistance>
  static HWY_INLINE void SwapBits(Words* v, uint32_t low_bits) {
    const Words mask = hn::Set(WordTag(), low_bits);
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      if ((i & kDistance) != 0) continue;
      const Words difference =
          hn::And(hn::Xor(hn::ShiftRight<kDistance>(v[i]), v[i + kDistance]), mask);
      v[i + kDistance] = hn::Xor(v[i + kDistance], difference);
      v[i] = hn::Xor(v[i], hn::ShiftLeft<kDistance>(difference));
    }
  }

  // Sets the bits of masks[value] at which `planes` encode `value`.
  template <int kPlaneCount>
  static HWY_INLINE void DecodePlanes(const Words* planes, Words* masks) {
    if constexpr (kPlaneCount == 0) {
      masks[0] = hn::Set(WordTag(), ~0U);
    } else {
      constexpr int kHalf = 1 << (kPlaneCount - 1);
      Words lower[kHalf];
      DecodePlanes<kPlaneCount - 1>(planes, lower);
#pragma GCC unroll 16
      for (int i = 0; i < kHalf; ++i) {
        masks[i] = hn::AndNot(planes[kPlaneCount - 1], lower[i]);
        masks[i + kHalf] = hn::And(planes[kPlaneCount - 1], lower[i]);
      }
    }
  }

  // The low masks replace the group's bytes in the buffer.
  HWY_INLINE void MakeMasks(size_t group) {
    Words planes[8];
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) planes[i] = buffer_[8 * group + i];
    SwapBits<4>(planes, 0x0f0f0f0f);
    SwapBits<2>(planes, 0x33333333);
    SwapBits<1>(planes, 0x55555555);
    DecodePlanes<3>(planes, buffer_ + 8 * group);
    DecodePlanes<kBits - 3>(planes + 3, high_masks_[group]);
  }

  HWY_INLINE void CountEightBins(size_t high, size_t group_count) {
    const ByteCountTag d;
    ByteCounts byte_counts[8];
#pragma GCC unroll 8
    for (auto& byte_count : byte_counts) byte_count = hn::Zero(d);
    for (size_t group = 0; group < group_count; ++group) {
      const Words high_mask = high_masks_[group][high];
#pragma GCC unroll 8
      for (size_t low = 0; low < 8; ++low) {
        const auto intersection = hn::BitCast(d, hn::And(high_mask, buffer_[8 * group + low]));
        byte_counts[low] = hn::Add(byte_counts[low], hn::PopulationCount(intersection));
      }
    }
#pragma GCC unroll 8
    for (size_t low = 0; low < 8; ++low) {
      sums_[8 * high + low] = hn::Add(sums_[8 * high + low], WidenCounts(byte_counts[low]));
    }
  }

  Words buffer_[kCapacity];
  Words high_masks_[kGroupCount][kHighMaskCount];
  Sums sums_[8 * kHighMaskCount];
  size_t high_value_count_;
};

// Scalar table increments, which execute in parallel with the vector instructions. For kBits <= 6,
// one increment in a 2D table counts two bytes.
template <int kBits>
class TableCounter {
 public:
  HWY_INLINE explicit TableCounter(size_t /*bin_count*/) {}

  HWY_INLINE void Add(Words bytes, size_t vector_count) {
    if constexpr (kPaired) {
      const Words first_byte_mask = hn::Set(WordTag(), 0x00010001 * (kValueCount - 1));
      bytes = hn::OrAnd(hn::And(bytes, first_byte_mask), hn::ShiftRight<8 - kBits>(bytes),
                        hn::ShiftLeft<kBits>(first_byte_mask));
    }
    // Increments lag by kPipelineDepth vectors, so that they do not stall on the bin computation.
    Index* slot = pending_[vector_count % kPipelineDepth];
    IncrementCounts(slot);
    hwy::CopyBytes<sizeof(Words)>(&bytes, slot);
    if (HWY_UNLIKELY((vector_count + 1) % kFlushInterval == 0)) FlushTable();
  }
  HWY_INLINE void Finish(size_t /*vector_count*/) {
    for (const Index* slot : pending_) IncrementCounts(slot);
    FlushTable();
  }
  HWY_INLINE int64_t GetCount(size_t bin) const { return totals_[bin]; }

 private:
  static constexpr bool kPaired = kBits <= 6;
  using Index = std::conditional_t<kPaired, uint16_t, uint8_t>;
  static constexpr uint32_t kValueCount = 1U << kBits;
  static constexpr size_t kIndexCount = sizeof(Words) / sizeof(Index);
  static constexpr size_t kRowCount = kPaired ? kValueCount : 4;
  static constexpr size_t kPipelineDepth = 4;
  static constexpr size_t kFlushInterval = size_t{1} << 20;  // Prevents 32-bit overflow.

  HWY_INLINE void IncrementCounts(const Index* indices) {
#pragma GCC unroll 32
    for (size_t i = 0; i < kIndexCount; ++i)
      ++table_[(kPaired ? 0 : i % kRowCount * kValueCount) + indices[i]];
  }

  HWY_NOINLINE void FlushTable() {
    uint32_t column_sums[kValueCount] = {};
    for (size_t row = 0; row < kRowCount; ++row) {
      uint32_t row_sum = 0;
      for (size_t column = 0; column < kValueCount; ++column) {
        const uint32_t count = std::exchange(table_[row * kValueCount + column], 0);
        column_sums[column] += count;
        row_sum += count;
      }
      if constexpr (kPaired) totals_[row] += row_sum;
    }
    for (size_t column = 0; column < kValueCount; ++column) totals_[column] += column_sums[column];
  }

  HWY_ALIGN Index pending_[kPipelineDepth][kIndexCount] = {};
  uint32_t table_[kRowCount * kValueCount] = {};
  int64_t totals_[kValueCount] = {};
};

// Bit slicing costs one operation per bin and vector, so it needs wide vectors or few bins.
template <int kBits>
using ByteCounter = std::conditional_t<sizeof(Words) >= (kBits <= 4 ? 16 : 64),
                                       BitSlicedCounter<kBits>, TableCounter<kBits>>;

}  // namespace anyview::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
