#pragma once

#include <absl/synchronization/mutex.h>
#include <sys/resource.h>

namespace anyview {

// Adjusts process-wide settings for a program that holds many connections.
inline void PrepareForManyConnections() {
  // Each connection needs a file descriptor, and the usual soft limit is 1,024.
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
  // Debian's Abseil tracks every mutex, including gRPC's, in a graph guarded by one global lock.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

}  // namespace anyview
