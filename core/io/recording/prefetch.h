#pragma once

#include <cstdint>
#include <future>

namespace anyview {

// Returns the policy of a task that processes `byte_count` bytes ahead of their use. A small task
// is not worth a thread, and running large ones at once would multiply the peak memory.
inline std::launch ChoosePrefetchPolicy(uint64_t byte_count) {
  constexpr uint64_t kMinBytes = 64 << 10;
  constexpr uint64_t kMaxBytes = 32 << 20;
  if (byte_count < kMinBytes || byte_count > kMaxBytes) return std::launch::deferred;
  // With both policies, std::async defers the task only if it cannot start a thread.
  return std::launch::async | std::launch::deferred;
}

}  // namespace anyview
