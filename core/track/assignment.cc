#include "core/track/assignment.h"

#include <functional>
#include <queue>
#include <utility>

#include "core/cloud/vec3.h"

namespace anyview {
namespace {

// The shortest augmenting path method of Jonker and Volgenant, with Dijkstra's algorithm on a
// sparse graph. Each row has a private column of cost 0, which stands for no match.
class AssignmentSolver {
 public:
  AssignmentSolver(size_t row_count, size_t column_count, std::span<const AssignmentEdge> edges)
      : arcs_(row_count), row_arcs_(row_count), columns_(column_count + row_count) {
    for (const AssignmentEdge& edge : edges) {
      if (edge.gain > 0) arcs_[edge.row].push_back({static_cast<int>(edge.column), -edge.gain});
    }
    for (size_t row = 0; row < row_count; ++row)
      arcs_[row].push_back({static_cast<int>(column_count + row), 0});
  }

  // Extends the optimal matching of the earlier rows with `new_row`.
  void AddRow(int new_row) {
    queue_ = {};
    RelaxArcs(new_row, 0);
    int sink = -1;
    while (sink < 0) {
      const int index = queue_.top().second;
      queue_.pop();
      Column& column = columns_[index];
      if (std::exchange(column.is_scanned, true)) continue;
      if (column.row < 0) {
        sink = index;
      } else {
        RelaxArcs(column.row, column.distance - (row_arcs_[column.row].cost - column.potential));
      }
    }
    for (int index = sink; index >= 0;) {
      Column& column = columns_[index];
      column.row = column.predecessor;
      index = std::exchange(row_arcs_[column.row], {index, column.predecessor_cost}).column;
    }
    const double path_length = columns_[sink].distance;
    for (const int index : reached_) {
      Column& column = columns_[index];
      if (std::exchange(column.is_scanned, false))
        column.potential += column.distance - path_length;
      column.distance = kInfinity;
    }
    reached_.clear();
  }

  int GetColumn(size_t row) const { return row_arcs_[row].column; }

 private:
  struct Arc {
    int column = -1;
    double cost = 0;
  };
  struct Column {
    int row = -1;
    double potential = 0;
    // The state of the current search.
    double distance = kInfinity;
    int predecessor = -1;
    double predecessor_cost = 0;
    bool is_scanned = false;
  };

  void RelaxArcs(int row, double offset) {
    for (const Arc& arc : arcs_[row]) {
      Column& column = columns_[arc.column];
      const double distance = offset + arc.cost - column.potential;
      if (column.is_scanned || distance >= column.distance) continue;
      if (column.distance == kInfinity) reached_.push_back(arc.column);
      column.distance = distance;
      column.predecessor = row;
      column.predecessor_cost = arc.cost;
      queue_.emplace(distance, arc.column);
    }
  }

  std::vector<std::vector<Arc>> arcs_;
  std::vector<Arc> row_arcs_;  // The matched arc of each row.
  std::vector<Column> columns_;
  std::vector<int> reached_;
  std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>>
      queue_;
};

}  // namespace

std::vector<int> SolveAssignment(size_t row_count, size_t column_count,
                                 std::span<const AssignmentEdge> edges) {
  AssignmentSolver solver(row_count, column_count, edges);
  for (size_t row = 0; row < row_count; ++row) solver.AddRow(static_cast<int>(row));
  std::vector<int> columns(row_count);
  for (size_t row = 0; row < row_count; ++row)
    columns[row] = std::cmp_less(solver.GetColumn(row), column_count) ? solver.GetColumn(row) : -1;
  return columns;
}

}  // namespace anyview
