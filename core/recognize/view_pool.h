#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/ml/scores.h"

namespace anyview {

// The cumulative input of a session at a view boundary.
struct SessionPosition {
  uint64_t chunk_count = 0;  // The number of calls of Session::Add.
  uint64_t points_used = 0;
  uint64_t points_dropped = 0;

  bool operator==(const SessionPosition&) const = default;
};

// The best kCapacity views of a session, and the weighted mean of their scores.
//
// Views are ranked by tier, floor(log2(min(cell_count, kFullWeightCellCount))), and then by
// recency. Views of kFullWeightCellCount cells or more therefore form a sliding window, and a
// sparser view never evicts one of a higher tier. A view's rank does not depend on the other views,
// so replaying a session from its oldest pooled view reproduces the pool. Failover relies on this.
class ViewPool {
 public:
  static constexpr size_t kCapacity = 16;
  static constexpr size_t kFullWeightCellCount = 128;

  struct View {
    std::vector<float> class_scores;
    float familiarity = 0;
    size_t cell_count = 0;
    SessionPosition start;
  };

  struct Mean {
    Scores scores;
    size_t view_count = 0;  // The number of views with a positive weight.
  };

  // Inserts the most recent view. If that exceeds kCapacity, evicts the lowest-ranked view, which
  // may be `view` itself, and returns true.
  bool Insert(View view);

  // Averages the pool as it would be after inserting `open_view`, which may be null if the pool is
  // not empty. It is a mean and not a sum, because a repeated view is no new evidence.
  Mean ComputeMean(const View* open_view) const;

  bool empty() const { return views_.empty(); }
  size_t size() const { return views_.size(); }
  const std::vector<View>& views() const { return views_; }
  // The pool must not be empty.
  const SessionPosition& oldest_view_start() const { return views_.front().start; }

 private:
  std::vector<View> views_;  // In order of arrival.
};

}  // namespace anyview
