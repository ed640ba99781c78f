#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "core/kernels/neighbor_search.h"

namespace anyview {

// Union-find with path halving. The root of a set is its smallest element.
class DisjointSets {
 public:
  explicit DisjointSets(size_t size) : parents_(size + NeighborSearch::kPadding) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  uint32_t FindRoot(uint32_t element) {
    // Most paths have at most two edges, so the loop is seldom entered.
    element = parents_[parents_[element]];
    while (parents_[element] != element) element = parents_[element] = parents_[parents_[element]];
    return element;
  }
  // Unites the set whose root is `root` with that of `element`. Returns the root of the union.
  uint32_t UniteWithRoot(uint32_t root, uint32_t element) {
    const uint32_t other = FindRoot(element);
    return parents_[element] = parents_[std::max(root, other)] = std::min(root, other);
  }
  void Unite(uint32_t a, uint32_t b) { UniteWithRoot(FindRoot(a), b); }

  // Labels that are equal to `root` only for elements of its set, though not for all of them.
  NeighborSearch::Labels GetLabels(uint32_t root) const { return {parents_.data(), root}; }

  size_t size() const { return parents_.size() - NeighborSearch::kPadding; }

 private:
  std::vector<uint32_t> parents_;
};

// The sets of a DisjointSets as lists, ordered by their smallest elements.
class Partition {
 public:
  explicit Partition(DisjointSets& sets) : set_indices_(sets.size()), elements_(sets.size()) {
    for (uint32_t element = 0; element < sets.size(); ++element) {
      const uint32_t root = sets.FindRoot(element);
      set_indices_[element] = root == element ? offsets_.size() : set_indices_[root];
      if (root == element) offsets_.push_back(0);
      ++offsets_[set_indices_[element]];
    }
    // A counting sort, which leaves each offset at the start of its set.
    offsets_.push_back(0);
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    for (uint32_t element = sets.size(); element-- > 0;)
      elements_[--offsets_[set_indices_[element]]] = element;
  }

  size_t size() const { return offsets_.size() - 1; }
  // The elements of one set, ascending.
  std::span<const uint32_t> operator[](size_t set) const {
    return std::span(elements_).subspan(offsets_[set], offsets_[set + 1] - offsets_[set]);
  }
  uint32_t GetSetIndex(uint32_t element) const { return set_indices_[element]; }

 private:
  std::vector<uint32_t> set_indices_;
  std::vector<uint32_t> elements_;
  std::vector<uint32_t> offsets_;
};

}  // namespace anyview
