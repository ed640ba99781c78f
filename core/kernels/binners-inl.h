// Vectorized bin computation for pairs of cells. Highway compiles this file once per target.

#if defined(ANYVIEW_BINNERS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef ANYVIEW_BINNERS_INL_H_
#undef ANYVIEW_BINNERS_INL_H_
#else
#define ANYVIEW_BINNERS_INL_H_
#endif

#include <hwy/highway.h>

#include <bit>

#include "core/kernels/binning.h"
#include "core/kernels/byte_counter-inl.h"

HWY_BEFORE_NAMESPACE();
namespace anyview::HWY_NAMESPACE {

using IntTag = hn::RebindToSigned<WordTag>;
using FloatTag = hn::Rebind<float, WordTag>;
using Floats = hn::Vec<FloatTag>;

// Rounds a value in [-0.5, 255] to an integer in the low byte, without the range checks of
// ConvertTo.
HWY_INLINE Words RoundIntoLowByte(Floats value) {
  return hn::BitCast(WordTag(), hn::Add(value, hn::Set(FloatTag(), 0x1.8p23F)));
}

// A binner has two stages for software pipelining: the loop overlaps ComputeMetric of one vector
// with ComputeBin of the previous one, which hides their latency.
struct EuclideanBinner {
  float inverse_width;
  float max_squared_distance;

  HWY_INLINE Floats ComputeMetric(Floats dx, Floats dy, Floats dz) const {
    // The offset of 0.5 keeps a distance exactly on a bin edge from rounding into the lower bin.
    const Floats half = hn::Set(FloatTag(), 0.5F);
    const Floats squared = hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, hn::MulAdd(dz, dz, half)));
    return hn::Min(squared, hn::Set(FloatTag(), max_squared_distance));
  }
  HWY_INLINE Words ComputeBin(Floats squared) const {
    return RoundIntoLowByte(hn::MulSub(hn::Sqrt(squared), hn::Set(FloatTag(), inverse_width),
                                       hn::Set(FloatTag(), 0.5F)));
  }
};

struct ManhattanBinner {
  float inverse_width;
  float last_edge;

  HWY_INLINE Floats ComputeMetric(Floats dx, Floats dy, Floats dz) const {
    const Floats length =
        hn::Min(hn::Abs(dx) + hn::Abs(dy) + hn::Abs(dz), hn::Set(FloatTag(), last_edge));
    return length + hn::Set(FloatTag(), 0.5F);
  }
  HWY_INLINE Words ComputeBin(Floats length) const {
    return RoundIntoLowByte(
        hn::MulSub(length, hn::Set(FloatTag(), inverse_width), hn::Set(FloatTag(), 0.5F)));
  }
};

// L3 and higher. A root would be inexact, so a binary search compares the powers of the bin edges.
struct MinkowskiBinner {
  DistanceBins bins;

  HWY_NOINLINE Floats ComputeMetric(Floats dx, Floats dy, Floats dz) const {
    using DoubleTag = hn::CappedTag<double, 8>;
    using Doubles = hn::Vec<DoubleTag>;
    const DoubleTag d;
    const hn::Rebind<float, DoubleTag> narrow;
    const auto power = [&](Doubles base) HWY_ATTR {
      Doubles product = base;
      for (int i = 1; i < bins.norm; ++i) product = product * base;
      return product;
    };
    HWY_ALIGN float lanes[3][16];
    hn::Store(hn::Abs(dx), FloatTag(), lanes[0]);
    hn::Store(hn::Abs(dy), FloatTag(), lanes[1]);
    hn::Store(hn::Abs(dz), FloatTag(), lanes[2]);
    for (size_t first = 0; first < hn::Lanes(FloatTag()); first += hn::Lanes(d)) {
      Doubles sum = hn::Zero(d);
      for (const float* axis : lanes)
        sum = sum + power(hn::PromoteTo(d, hn::Load(narrow, axis + first)));
      Doubles bin = hn::Zero(d);
      for (auto stride = std::bit_floor(static_cast<unsigned>(bins.count - 1)); stride > 0;
           stride /= 2) {
        const Doubles candidate = bin + hn::Set(d, stride);
        bin = hn::IfThenElse(power(candidate * hn::Set(d, bins.width)) <= sum, candidate, bin);
      }
      hn::Store(hn::DemoteTo(narrow, hn::Min(bin, hn::Set(d, bins.count - 1))), narrow,
                lanes[0] + first);
    }
    return hn::Load(FloatTag(), lanes[0]);
  }
  static HWY_INLINE Words ComputeBin(Floats bin) { return RoundIntoLowByte(bin); }
};

HWY_INLINE Floats ComputeRootBin(Floats squared, const RootBins& bins) {
  const Words root = hn::Add(hn::ShiftRight<2>(hn::BitCast(WordTag(), squared)),
                             hn::Set(WordTag(), kFourthRootBias));
  const Floats position = hn::Mul(hn::BitCast(FloatTag(), root), hn::Set(FloatTag(), bins.scale));
  return hn::Floor(hn::Min(position, hn::Set(FloatTag(), static_cast<float>(bins.count - 1))));
}

struct GroundBinner {
  RootBins ground;

  static HWY_INLINE Floats ComputeMetric(Floats dx, Floats dy, Floats /*dz*/) {
    return hn::MulAdd(dx, dx, hn::Mul(dy, dy));
  }
  HWY_INLINE Words ComputeBin(Floats squared) const {
    return RoundIntoLowByte(ComputeRootBin(squared, ground));
  }
};

struct GroundHeightBinner {
  GroundHeightBins bins;

  HWY_INLINE Floats ComputeMetric(Floats dx, Floats dy, Floats dz) const {
    return hn::MulAdd(ComputeRootBin(hn::Mul(dz, dz), bins.height),
                      hn::Set(FloatTag(), static_cast<float>(bins.ground.count)),
                      ComputeRootBin(GroundBinner::ComputeMetric(dx, dy, dz), bins.ground));
  }
  static HWY_INLINE Words ComputeBin(Floats bin) { return RoundIntoLowByte(bin); }
};

}  // namespace anyview::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
