#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Batched operations of small neural networks. Matrices are row-major, with one sample or point per
// row. Results are the same on every instruction set.
namespace anyview {

// A fully connected layer.
struct DenseLayer {
  // output_size() must be a multiple of this.
  static constexpr size_t kOutputAlignment = 16;

  std::vector<float> weights;  // input_size() rows of output_size() values.
  std::vector<float> bias;

  size_t input_size() const { return weights.size() / bias.size(); }
  size_t output_size() const { return bias.size(); }
};

enum class Activation : uint8_t { kIdentity, kRelu };

// Writes activation(input * weights + bias) for each row of `input` to `output`. The
// weights must be finite.
void ApplyDenseLayer(const DenseLayer& layer, Activation activation, std::span<const float> input,
                     float* output);

// Writes the mean of each column of `rows`, which has at least one row of means.size() columns.
// That size is a multiple of DenseLayer::kOutputAlignment.
void ComputeColumnMeans(std::span<const float> rows, std::span<float> means);

// Like ComputeColumnMeans, for the maxima. Also writes the first row that attains each to `argmax`.
void ComputeColumnMaxima(std::span<const float> rows, std::span<float> maxima, int32_t* argmax);

}  // namespace anyview
