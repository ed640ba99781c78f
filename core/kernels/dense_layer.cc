#include "core/kernels/dense_layer.h"

#include <absl/container/fixed_array.h>

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/dense_layer.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace anyview::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::CappedTag<float, DenseLayer::kOutputAlignment>;

struct DenseArguments {
  const float* weights;
  const float* bias;
  size_t input_size;
  size_t output_size;
  float lower_bound;  // 0 for ReLU.
};

// Writes to `indices`, in ascending order, the inputs that can be non-zero in any of kRows rows.
// After ReLU about half are zero, and mostly the same ones in similar rows.
template <size_t kRows>
HWY_INLINE std::span<const uint32_t> FindActiveInputs(const float* input, size_t input_size,
                                                      uint32_t* indices) {
  const FloatTag d;
  const hn::RebindToUnsigned<FloatTag> index_tag;
  size_t count = 0;
  uint32_t k = 0;
  for (; k + hn::Lanes(d) <= input_size; k += hn::Lanes(d)) {
    auto bits = hn::Zero(index_tag);
    for (size_t row = 0; row < kRows; ++row)
      bits = hn::Or(bits, hn::BitCast(index_tag, hn::LoadU(d, input + row * input_size + k)));
    const auto is_active = hn::Not(bits == hn::Zero(index_tag));
    hn::StoreU(hn::Compress(hn::Set(index_tag, k) + hn::Iota(index_tag, 0), is_active), index_tag,
               indices + count);
    count += hn::CountTrue(index_tag, is_active);
  }
  for (; k < input_size; ++k) indices[count++] = k;
  return {indices, count};
}

// Each lane is one output, summed in input order without FMA, so the result does not depend on the
// vector width. The kRows x kVectors accumulators stay in registers.
template <size_t kRows, size_t kVectors>
HWY_INLINE void MultiplyTile(const DenseArguments& layer, size_t column,
                             std::span<const uint32_t> active_inputs, const float* input,
                             float* output) {
  const FloatTag d;
  const size_t lanes = hn::Lanes(d);
  hn::Vec<FloatTag> sums[kRows * kVectors];
#pragma GCC unroll 16
  for (size_t i = 0; i < kRows * kVectors; ++i)
    sums[i] = hn::LoadU(d, layer.bias + column + i % kVectors * lanes);
  for (const size_t k : active_inputs) {
    const float* weights = layer.weights + k * layer.output_size + column;
#pragma GCC unroll 16
    for (size_t i = 0; i < kRows * kVectors; ++i) {
      sums[i] = sums[i] + hn::Set(d, input[i / kVectors * layer.input_size + k]) *
                              hn::LoadU(d, weights + i % kVectors * lanes);
    }
  }
#pragma GCC unroll 16
  for (size_t i = 0; i < kRows * kVectors; ++i) {
    hn::StoreU(hn::Max(sums[i], hn::Set(d, layer.lower_bound)), d,
               output + i / kVectors * layer.output_size + column + i % kVectors * lanes);
  }
}

template <size_t kRows>
HWY_INLINE void MultiplyRows(const DenseArguments& layer, uint32_t* indices, const float* input,
                             float* output) {
  const std::span<const uint32_t> active =
      FindActiveInputs<kRows>(input, layer.input_size, indices);
  const size_t lanes = hn::Lanes(FloatTag());
  size_t column = 0;
  // 16 accumulators need the 32 registers of AVX-512.
  if constexpr (kRows == 1 || hn::MaxLanes(FloatTag()) == 16) {
    for (; column + 4 * lanes <= layer.output_size; column += 4 * lanes)
      MultiplyTile<kRows, 4>(layer, column, active, input, output);
  }
  for (; column + 2 * lanes <= layer.output_size; column += 2 * lanes)
    MultiplyTile<kRows, 2>(layer, column, active, input, output);
  if (column < layer.output_size) MultiplyTile<kRows, 1>(layer, column, active, input, output);
}

}  // namespace

void ApplyDenseLayerOnTarget(const DenseLayer& layer, Activation activation,
                             std::span<const float> input, float* output) {
  const DenseArguments arguments{
      layer.weights.data(), layer.bias.data(), layer.input_size(), layer.output_size(),
      activation == Activation::kRelu ? 0 : std::numeric_limits<float>::lowest()};
  const size_t row_count = input.size() / arguments.input_size;
  absl::FixedArray<uint32_t, 256> indices(arguments.input_size);
  constexpr size_t kTileRows = 4;
  size_t row = 0;
  for (; row + kTileRows <= row_count; row += kTileRows) {
    MultiplyRows<kTileRows>(arguments, indices.data(), &input[row * arguments.input_size],
                            output + row * arguments.output_size);
  }
  for (; row < row_count; ++row) {
    MultiplyRows<1>(arguments, indices.data(), &input[row * arguments.input_size],
                    output + row * arguments.output_size);
  }
}

void ComputeColumnMeansOnTarget(std::span<const float> rows, std::span<float> means) {
  const FloatTag d;
  const size_t row_count = rows.size() / means.size();
  for (size_t column = 0; column < means.size(); column += hn::Lanes(d)) {
    auto sum = hn::Zero(d);
    for (size_t i = column; i < rows.size(); i += means.size()) sum = sum + hn::LoadU(d, &rows[i]);
    hn::StoreU(sum * hn::Set(d, 1 / static_cast<float>(row_count)), d, &means[column]);
  }
}

void ComputeColumnMaximaOnTarget(std::span<const float> rows, std::span<float> maxima,
                                 int32_t* argmax) {
  const FloatTag d;
  const hn::RebindToSigned<FloatTag> index_tag;
  for (size_t column = 0; column < maxima.size(); column += hn::Lanes(d)) {
    auto maximum = hn::LoadU(d, &rows[column]);
    auto best_row = hn::Zero(index_tag);
    int32_t row = 1;
    for (size_t i = column + maxima.size(); i < rows.size(); i += maxima.size(), ++row) {
      const auto value = hn::LoadU(d, &rows[i]);
      best_row = hn::IfThenElse(hn::RebindMask(index_tag, value > maximum), hn::Set(index_tag, row),
                                best_row);
      maximum = hn::Max(maximum, value);
    }
    hn::StoreU(maximum, d, &maxima[column]);
    hn::StoreU(best_row, index_tag, argmax + column);
  }
}

}  // namespace anyview::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyview {

HWY_EXPORT(ApplyDenseLayerOnTarget);
HWY_EXPORT(ComputeColumnMeansOnTarget);
HWY_EXPORT(ComputeColumnMaximaOnTarget);

void ApplyDenseLayer(const DenseLayer& layer, Activation activation, std::span<const float> input,
                     float* output) {
  HWY_DYNAMIC_DISPATCH(ApplyDenseLayerOnTarget)(layer, activation, input, output);
}

void ComputeColumnMeans(std::span<const float> rows, std::span<float> means) {
  HWY_DYNAMIC_DISPATCH(ComputeColumnMeansOnTarget)(rows, means);
}

void ComputeColumnMaxima(std::span<const float> rows, std::span<float> maxima, int32_t* argmax) {
  HWY_DYNAMIC_DISPATCH(ComputeColumnMaximaOnTarget)(rows, maxima, argmax);
}

}  // namespace anyview
#endif
