#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace anyview {

// Returns the number of CPUs in this process's affinity mask, or its cgroup's CPU quota rounded up,
// whichever is smaller.
int CountAvailableCores();

// Receives the completed and total task counts of a stage. May be called concurrently.
using Progress = std::function<void(std::string_view stage, size_t completed, size_t total)>;

// Parallelism and progress reporting for a long computation. Neither affects its result.
struct Execution {
  int threads = 0;  // 0 selects CountAvailableCores().
  Progress progress;

  // Calls task(i) for each i in [0, count), in parallel, and returns when all have completed.
  void ForEach(std::string_view stage, size_t count, const std::function<void(size_t)>& task) const;
};

}  // namespace anyview
