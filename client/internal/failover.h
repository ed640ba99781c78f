#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <chrono>
#include <optional>

// The failover policy of every stream. Only new progress resets the timeout and the backoff: a
// reply to a replayed request does not, or a server that always fails at the same request would be
// retried for ever.
namespace anyview {

// Whether a stream that ended with `status` may be resumed on a new connection.
bool IsResumable(const absl::Status& status);

// Exponential backoff from 10 ms to 1 s. Jitter keeps the clients of a failed replica from
// reconnecting simultaneously. Not thread-safe.
class Backoff {
 public:
  absl::Duration GetNextDelay();
  void Reset() { attempt_count_ = 0; }

 private:
  int attempt_count_ = 0;
};

// Limits the time from a session's first connection failure to its next progress. Not thread-safe.
class FailoverTimer {
 public:
  using Clock = std::chrono::steady_clock;

  // An idle session cannot make progress. It has recovered once a connection has acknowledged all
  // of its requests and then stayed up for this long.
  static constexpr std::chrono::seconds kMinStableDuration{1};

  // A request was acknowledged for the first time.
  void RecordProgress() { *this = {}; }

  // The current connection has acknowledged every request of the session.
  void RecordReplayComplete(Clock::time_point now) { replay_end_ = now; }

  // Returns whether the session may be replayed: false once `timeout` has elapsed.
  [[nodiscard]] bool RecordFailure(Clock::time_point now, std::chrono::milliseconds timeout);

 private:
  std::optional<Clock::time_point> first_failure_;
  std::optional<Clock::time_point> replay_end_;
};

}  // namespace anyview
