#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace anyview {

struct AssignmentEdge {
  uint32_t row;
  uint32_t column;
  double gain;  // Finite.
};

// Maximum-weight bipartite matching. Returns the column of each row, or -1. Only `edges` with a
// positive gain can be matched. The time depends on the sizes of the connected components.
std::vector<int> SolveAssignment(size_t row_count, size_t column_count,
                                 std::span<const AssignmentEdge> edges);

}  // namespace anyview
