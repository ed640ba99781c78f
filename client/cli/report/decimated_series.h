#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace anyview::cli {

// Keeps every stride-th element of a series of unknown length, starting with the first.
template <typename T>
class DecimatedSeries {
 public:
  // Counts the next element, and calls `make_element` only if it is kept.
  template <typename Factory>
  void Add(Factory make_element) {
    if (total_count_++ % stride_ == 0) elements_.push_back(make_element());
  }

  // Removes every second element.
  void DoubleStride() {
    stride_ *= 2;
    for (size_t i = 2; i < elements_.size(); i += 2) elements_[i / 2] = std::move(elements_[i]);
    elements_.resize((elements_.size() + 1) / 2);
  }

  const std::vector<T>& elements() const { return elements_; }
  size_t stride() const { return stride_; }

 private:
  std::vector<T> elements_;
  size_t total_count_ = 0;
  size_t stride_ = 1;
};

}  // namespace anyview::cli
