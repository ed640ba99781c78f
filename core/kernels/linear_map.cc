#include "core/kernels/linear_map.h"

#include <algorithm>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/linear_map.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace anyview::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, 16>;

// Each lane accumulates one output in input order, without fused multiply-add, so the result is
// independent of the vector width.
template <size_t kVectorCount>
HWY_INLINE void AddToOutputs(const float* weights, size_t pitch,
                             std::span<const uint32_t> nonzero_indices, const float* input,
                             float* output) {
  const Tag d;
  hn::Vec<Tag> sums[kVectorCount];
#pragma GCC unroll 8
  for (size_t v = 0; v < kVectorCount; ++v) sums[v] = hn::LoadU(d, output + v * hn::Lanes(d));
  for (const uint32_t i : nonzero_indices) {
    const auto factor = hn::Set(d, input[i]);
#pragma GCC unroll 8
    for (size_t v = 0; v < kVectorCount; ++v) {
      sums[v] = sums[v] + factor * hn::Load(d, weights + i * pitch + v * hn::Lanes(d));
    }
  }
#pragma GCC unroll 8
  for (size_t v = 0; v < kVectorCount; ++v) hn::StoreU(sums[v], d, output + v * hn::Lanes(d));
}

}  // namespace

void AddRowsOnTarget(const float* weights, std::span<const uint32_t> nonzero_indices,
                     const float* input, std::span<float> output) {
  const size_t lanes = hn::Lanes(Tag());
  size_t offset = 0;
  for (; offset + 8 * lanes <= output.size(); offset += 8 * lanes) {
    AddToOutputs<8>(weights + offset, output.size(), nonzero_indices, input, &output[offset]);
  }
  for (; offset + 2 * lanes <= output.size(); offset += 2 * lanes) {
    AddToOutputs<2>(weights + offset, output.size(), nonzero_indices, input, &output[offset]);
  }
  if (offset < output.size()) {
    AddToOutputs<1>(weights + offset, output.size(), nonzero_indices, input, &output[offset]);
  }
}

}  // namespace anyview::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyview {

namespace {

constexpr size_t kPanelWidth = 128;

}  // namespace

HWY_EXPORT(AddRowsOnTarget);

template <typename Visitor>
void LinearMap::ForEachRun(Visitor visit) const {
  for (size_t first = 0; first < output_size(); first += kPanelWidth) {
    const size_t pitch = std::min(kPanelWidth, padded_output_size() - first);
    for (size_t i = 0; i < input_size_; ++i)
      visit(i * output_size() + first, first * input_size_ + i * pitch,
            std::min(pitch, output_size() - first));
  }
}

LinearMap::LinearMap(std::span<const float> weights, std::span<const float> bias)
    : input_size_(weights.size() / bias.size()),
      bias_(bias.begin(), bias.end()),
      packed_weights_(input_size_ * padded_output_size() / CacheLine::kFloatCount) {
  auto* values = reinterpret_cast<float*>(packed_weights_.data());
  ForEachRun([&](size_t source_offset, size_t packed_offset, size_t count) {
    std::copy_n(&weights[source_offset], count, values + packed_offset);
  });
}

std::vector<float> LinearMap::weights() const {
  const auto* values = reinterpret_cast<const float*>(packed_weights_.data());
  std::vector<float> weights(input_size_ * output_size());
  ForEachRun([&](size_t source_offset, size_t packed_offset, size_t count) {
    std::copy_n(values + packed_offset, count, &weights[source_offset]);
  });
  return weights;
}

std::vector<float> LinearMap::operator()(std::span<const float> input) const {
  std::vector<uint32_t> nonzero_indices(input_size_);
  size_t count = 0;
  for (uint32_t i = 0; i < input_size_; ++i) {
    nonzero_indices[count] = i;
    count += input[i] != 0 ? 1 : 0;
  }
  std::vector<float> output(padded_output_size());
  std::ranges::copy(bias_, output.begin());
  const auto* values = reinterpret_cast<const float*>(packed_weights_.data());
  for (size_t first = 0; first < output.size(); first += kPanelWidth) {
    const std::span panel(&output[first], std::min(kPanelWidth, output.size() - first));
    HWY_DYNAMIC_DISPATCH(AddRowsOnTarget)(values + first * input_size_,
                                          {nonzero_indices.data(), count}, input.data(), panel);
  }
  output.resize(output_size());
  return output;
}

}  // namespace anyview
#endif
