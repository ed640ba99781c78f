#pragma once

#include <chrono>
#include <string_view>
#include <utility>
#include <vector>

namespace anyview {

// Records the duration of each stage that the constructing thread ends during its lifetime.
class StageTimer {
 public:
  using Seconds = std::vector<std::pair<std::string_view, double>>;

  StageTimer() : enclosing_timer_(std::exchange(current, this)) {}
  StageTimer(const StageTimer&) = delete;
  StageTimer& operator=(const StageTimer&) = delete;
  ~StageTimer() { current = enclosing_timer_; }

  // Records the time since the previous stage ended. `stage` must outlive the timer. A no-op if
  // the calling thread has no timer.
  static void EndStage(std::string_view stage) {
    if (current == nullptr) return;
    const Clock::time_point now = Clock::now();
    const std::chrono::duration<double> elapsed = now - std::exchange(current->start_, now);
    current->seconds_.emplace_back(stage, elapsed.count());
  }

  const Seconds& seconds() const { return seconds_; }

 private:
  using Clock = std::chrono::steady_clock;

  static inline thread_local StageTimer* current = nullptr;

  StageTimer* enclosing_timer_;
  Clock::time_point start_ = Clock::now();
  Seconds seconds_;
};

}  // namespace anyview
