#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

namespace anyview {

// Estimates how long a live gateway's sweeps wait because the server is slower than the sensor. The
// queue is in the network's buffers, where it cannot be observed, so this applies Lindley's
// recursion to the service times and the sweeps' timestamps. The two clocks need not agree. Times
// are in seconds. Not thread-safe.
class LagEstimator {
 public:
  // `initial_lag` is client input, and may be any value.
  explicit LagEstimator(double initial_lag = 0)
      : lag_(initial_lag > 0 ? std::min(initial_lag, kMaxInitialLagSeconds) : 0) {}

  // Adds time that the server spent on this stream, in a worker's queue too.
  void AddBusyTime(double seconds) { busy_seconds_ += seconds; }
  // Call it after a rejected sweep, so that a stopped clock is not reported as overload.
  void DiscardBusyTime() { busy_seconds_ = 0; }

  // Records that the sweep with `timestamp` has arrived at `now`, and returns its lag.
  double RecordArrival(double now, double timestamp) {
    if (!std::isfinite(timestamp)) return 0;
    double interval = 0;
    if (latest_timestamp_) interval = timestamp - *latest_timestamp_;
    // A small step back is another sensor's sweep, and a large one is a reset of the clock.
    if (interval >= 0 || interval < -kMaxReorderingSeconds) latest_timestamp_ = timestamp;
    interval = std::clamp(interval, 0.0, kMaxIntervalSeconds);
    // Transfer and parsing are not in busy_seconds_. Beyond half the interval, the server was idle.
    const double transfer_seconds =
        std::clamp(now - arrival_time_ - busy_seconds_, 0.0, interval / 2);
    lag_ = std::max(0.0, lag_ + busy_seconds_ + transfer_seconds - interval);
    arrival_time_ = now;
    busy_seconds_ = 0;
    return lag_;
  }

 private:
  static constexpr double kMaxInitialLagSeconds = 10;
  static constexpr double kMaxReorderingSeconds = 1;
  static constexpr double kMaxIntervalSeconds = 1e9;

  std::optional<double> latest_timestamp_;
  double arrival_time_ = 0;
  double busy_seconds_ = 0;
  double lag_;
};

}  // namespace anyview
