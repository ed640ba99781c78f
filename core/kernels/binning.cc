#include "core/kernels/binning.h"

#include <bit>

namespace anyview {
namespace {

bool IsValid(const RootBins& bins) {
  return bins.count >= 1 && bins.count <= kMaxBins && bins.scale > 0 && bins.scale <= kMaxBins &&
         bins.scale * ApproximateFourthRoot(kMaxBinnedDistance * kMaxBinnedDistance) >=
             static_cast<float>(bins.count - 1);
}

}  // namespace

RootBins RootBins::FromMaxLength(int count, double length) {
  return {count,
          static_cast<float>(count) / ApproximateFourthRoot(static_cast<float>(length * length))};
}

float ApproximateFourthRoot(float value) {
  return std::bit_cast<float>((std::bit_cast<uint32_t>(value) >> 2) + kFourthRootBias);
}

size_t GetBinCount(const Binning& binning) {
  if (const auto* bins = std::get_if<DistanceBins>(&binning)) return bins->count;
  const auto& bins = std::get<GroundHeightBins>(binning);
  return static_cast<size_t>(bins.ground.count) * bins.height.count;
}

bool IsValid(const Binning& binning) {
  if (const auto* bins = std::get_if<DistanceBins>(&binning)) {
    return bins->count >= 1 && bins->count <= kMaxBins && bins->norm >= 1 &&
           bins->norm <= kMaxNorm && bins->width >= 1 &&
           bins->width <= kMaxBinnedDistance / bins->count;
  }
  const auto& bins = std::get<GroundHeightBins>(binning);
  return IsValid(bins.ground) && IsValid(bins.height) && GetBinCount(binning) <= kMaxBins;
}

}  // namespace anyview
