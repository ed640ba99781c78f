#pragma once

#include <utility>

#include "server/capture/point_reservoir.h"
#include "server/quota/resource_quota.h"

namespace anyview {

// Keeps a sample of a session's largest view until the final verdict shows whether it is needed.
// When `memory` is exhausted, it discards its points and records no more. Not thread-safe.
class SessionRecorder {
 public:
  explicit SessionRecorder(ResourceQuota& memory) : memory_(memory) {}

  // Adds a valid cloud to the current view.
  void Add(const PointCloud& cloud) {
    if (is_discarded_) return;
    current_view_.Add(cloud);
    if (memory_.Resize(current_view_.bytes() + largest_ended_view_.bytes()).ok()) return;
    is_discarded_ = true;
    current_view_ = {};
    largest_ended_view_ = {};
    memory_.ShrinkTo(0);
  }

  void EndView() {
    if (is_current_view_largest()) largest_ended_view_ = std::move(current_view_);
    current_view_ = {};
    memory_.ShrinkTo(largest_ended_view_.bytes());
  }

  const PointCloud& largest_view() const {
    return (is_current_view_largest() ? current_view_ : largest_ended_view_).sample();
  }

 private:
  bool is_current_view_largest() const {
    return current_view_.return_count() >= largest_ended_view_.return_count();
  }

  ResourceQuota::Lease memory_;
  PointReservoir current_view_;
  PointReservoir largest_ended_view_;
  bool is_discarded_ = false;
};

}  // namespace anyview
