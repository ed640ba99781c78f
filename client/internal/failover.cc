#include "client/internal/failover.h"

#include <absl/time/clock.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/random.h"

namespace anyview {

bool IsResumable(const absl::Status& status) {
  return IsRetryable(status) && !HasReason(status, reason::kIdle);
}

absl::Duration Backoff::GetNextDelay() {
  constexpr int kMaxExponent = 7;
  const int delay_ms = std::min(1000, 10 << attempt_count_);
  attempt_count_ = std::min(attempt_count_ + 1, kMaxExponent);
  return absl::Milliseconds(delay_ms) * Random(absl::GetCurrentTimeNanos()).SampleUniform(0.5, 1);
}

bool FailoverTimer::RecordFailure(Clock::time_point now, std::chrono::milliseconds timeout) {
  const bool has_recovered = replay_end_ && now - *replay_end_ >= kMinStableDuration;
  replay_end_.reset();
  if (has_recovered || !first_failure_) first_failure_ = now;
  return std::chrono::floor<std::chrono::milliseconds>(now - *first_failure_) < timeout;
}

}  // namespace anyview
