#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <functional>
#include <future>
#include <stop_token>
#include <thread>
#include <utility>

namespace anyview {

inline constexpr std::chrono::milliseconds kFileTimeout = std::chrono::seconds(5);

// Runs file I/O on a detached thread, so that a hung volume cannot block the caller or shutdown.
// Not thread-safe.
template <typename T>
class DetachedTask {
 public:
  // Starts `function` and returns its result, or DEADLINE_EXCEEDED after `timeout` or a stop
  // request. While that invocation is pending, later calls start nothing and poll it without
  // blocking. `function` may outlive this object, so it must own everything that it uses.
  absl::StatusOr<T> Run(std::function<absl::StatusOr<T>()> function, const std::stop_token& stop,
                        std::chrono::milliseconds timeout = kFileTimeout) {
    if (!is_pending()) {
      std::packaged_task<absl::StatusOr<T>()> task(std::move(function));
      result_ = task.get_future();
      std::thread(std::move(task)).detach();
      const auto deadline = std::chrono::steady_clock::now() + timeout;
      while (!WaitForResult(std::chrono::milliseconds(20))) {
        if (stop.stop_requested() || std::chrono::steady_clock::now() >= deadline) break;
      }
    }
    if (WaitForResult({})) return result_.get();
    return absl::DeadlineExceededError("the read timed out and is still pending");
  }

  bool is_pending() const { return result_.valid(); }

  // Discards the pending invocation's result, so that the next Run starts a new one.
  void Abandon() { result_ = {}; }

 private:
  bool WaitForResult(std::chrono::milliseconds timeout) const {
    return result_.wait_for(timeout) == std::future_status::ready;
  }

  std::future<absl::StatusOr<T>> result_;
};

}  // namespace anyview
