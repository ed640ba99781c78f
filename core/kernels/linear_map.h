#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace anyview {

// An affine map: output = bias + sum of input[i] * weight row i. The result is bit-identical on
// every instruction set. Zero inputs are skipped.
class LinearMap {
 public:
  LinearMap() = default;
  // `weights` is row-major with bias.size() columns. `bias` must not be empty.
  LinearMap(std::span<const float> weights, std::span<const float> bias);

  size_t input_size() const { return input_size_; }
  size_t output_size() const { return bias_.size(); }
  std::vector<float> weights() const;
  std::span<const float> bias() const { return bias_; }

  // `input` must hold input_size() values.
  std::vector<float> operator()(std::span<const float> input) const;

 private:
  // Rows are aligned to cache lines and zero-padded, so that the kernel needs no remainder loop.
  struct alignas(64) CacheLine {
    static constexpr size_t kFloatCount = 16;
    float values[kFloatCount] = {};
  };

  size_t padded_output_size() const {
    return (output_size() + CacheLine::kFloatCount - 1) / CacheLine::kFloatCount *
           CacheLine::kFloatCount;
  }
  // Calls visit(offset in the row-major weights, offset in packed_weights_, count) for each
  // contiguous run.
  template <typename Visitor>
  void ForEachRun(Visitor visit) const;

  size_t input_size_ = 0;
  std::vector<float> bias_;
  // Column panels, each row-major, so that the kernel reads memory sequentially.
  std::vector<CacheLine> packed_weights_;
};

}  // namespace anyview
