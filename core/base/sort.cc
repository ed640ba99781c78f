#include "core/base/sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

namespace anyview {
namespace {

thread_local const hwy::Sorter sorter;

template <typename T>
void SortValues(std::span<T> values) {
  sorter(values.data(), values.size(), hwy::SortAscending());
}

}  // namespace

void Sort(std::span<uint64_t> values) { SortValues(values); }
void Sort(std::span<int32_t> values) { SortValues(values); }
void Sort(std::span<uint32_t> values) { SortValues(values); }
void Sort(std::span<float> values) { SortValues(values); }
void Sort(std::span<double> values) { SortValues(values); }

void SortUnique(std::vector<uint64_t>& values) {
  Sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

}  // namespace anyview
