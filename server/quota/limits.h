#pragma once

#include <cstddef>
#include <cstdint>

namespace anyview {

// Each field is the flag of the same name in docs/server.md, without its "max" prefix.
struct Limits {
  size_t message_mib = 64;
  uint64_t session_points = 100'000'000'000;
  uint64_t session_views = 10'000'000;
  size_t stream_sessions = 20'000;
  size_t sessions = 50'000;
  size_t streams = 10'000;  // Includes Track streams, and Classify and FindObjects calls.
  size_t memory_mib = 4096;
  double client_fraction = 0.75;  // Applies only if the token file has several names.
  double idle_seconds = 300;
  double lag_seconds = 1;

  // The remaining eighth of memory_mib is headroom for allocator overhead.
  size_t application_bytes() const { return (memory_mib << 20) / 8 * 5; }
  size_t transport_bytes() const { return (memory_mib << 20) / 4; }
};

}  // namespace anyview
