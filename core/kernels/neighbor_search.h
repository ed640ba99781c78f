#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace anyview {

// Finds the neighbours of vertical segments on a horizontal grid, for single-linkage clustering at
// an outer and an inner scale. Results are the same on every instruction set.
class NeighborSearch {
 public:
  // Label arrays must have this many readable elements after that of the last node.
  static constexpr size_t kPadding = 8;
  static constexpr int kMaxRowRadius = 63;

  // The neighbourhood of one node: an ellipse, within a rectangle of cells.
  struct Query {
    int row_radius;
    int column_radius;
    // The unit vector of the ellipse's first axis.
    float axis_x;
    float axis_y;
    // Factors on the offsets along and across that axis, which give the distance.
    float along_factor;
    float across_factor;
    float max_squared_distance;
    float max_inner_squared_distance;
    float max_vertical_gap;
  };

  // Nodes with equal labels are known to be connected at that scale.
  struct Labels {
    const uint32_t* values;  // One for each node.
    uint32_t query_value;
  };

  struct Nodes {
    std::vector<int32_t> keys;
    std::vector<float> x;
    std::vector<float> y;
    std::vector<float> bottom;
    std::vector<float> top;
  };

  explicit NeighborSearch(size_t node_count);

  // Nodes must be sorted by `row` and `column`, whose magnitudes are below 2^14.
  void SetNode(size_t index, int row, int column, float x, float y, float bottom, float top) {
    nodes_.keys[index] = row * kKeysPerRow + column;
    nodes_.x[index] = x;
    nodes_.y[index] = y;
    nodes_.bottom[index] = bottom;
    nodes_.top[index] = top;
  }

  // Returns, in ascending order, the nodes after `index` that match `query`, except those that are
  // connected to it at every scale that they are within. The result is valid until the next call.
  // Calls are fastest in ascending order of `index`.
  std::span<const uint32_t> FindNeighbors(uint32_t index, const Query& query, Labels outer,
                                          Labels inner);

  // The squared distance of each result of the last FindNeighbors.
  float GetSquaredDistance(size_t result_index) const { return squared_distances_[result_index]; }

  static constexpr int32_t kKeysPerRow = 1 << 16;

 private:
  Nodes nodes_;
  // For each row offset, where the previous search started. The next one starts close by.
  std::array<uint32_t, kMaxRowRadius + 1> cursors_{};
  std::vector<uint32_t> indices_;
  std::vector<float> squared_distances_;
};

}  // namespace anyview
