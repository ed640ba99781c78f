#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Sorting and quantiles, on Highway's vectorized quicksort.
namespace anyview {

void Sort(std::span<uint64_t> values);
void Sort(std::span<int32_t> values);
void Sort(std::span<uint32_t> values);
void Sort(std::span<float> values);
void Sort(std::span<double> values);

// Sorts `values` and removes duplicates.
void SortUnique(std::vector<uint64_t>& values);

// Returns the index of the `fraction` quantile among `count` sorted values. `count` is positive.
inline size_t GetQuantileIndex(double fraction, size_t count) {
  const auto index = static_cast<size_t>(fraction * static_cast<double>(count));
  return index < count ? index : count - 1;
}

// `values` must not be empty or contain NaN.
template <typename T>
T ComputeQuantile(std::vector<T> values, double fraction) {
  Sort(values);
  return values[GetQuantileIndex(fraction, values.size())];
}

}  // namespace anyview
