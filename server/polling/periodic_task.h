#pragma once

#include <absl/synchronization/notification.h>
#include <absl/time/time.h>

#include <functional>
#include <stop_token>
#include <thread>
#include <utility>

namespace anyview {

// Starts a thread that calls `task` after each `interval`. Destroying it interrupts the wait.
inline std::jthread StartPeriodicTask(absl::Duration interval,
                                      std::function<void(const std::stop_token&)> task) {
  return std::jthread([interval, task = std::move(task)](const std::stop_token& stop) {
    absl::Notification stopped;
    const std::stop_callback on_stop(stop, [&] { stopped.Notify(); });
    while (!stopped.WaitForNotificationWithTimeout(interval)) task(stop);
  });
}

}  // namespace anyview
