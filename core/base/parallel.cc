#include "core/base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>
#include <vector>

#include "core/base/cgroup.h"

namespace anyview {

int CountAvailableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) != 0) return 1;
  static const std::optional<double> cpu_quota = ReadCgroupCpuQuota();
  const double core_count = CPU_COUNT(&cores);
  return static_cast<int>(std::min(core_count, std::ceil(cpu_quota.value_or(core_count))));
}

void Execution::ForEach(std::string_view stage, size_t count,
                        const std::function<void(size_t)>& task) const {
  std::atomic<size_t> next_index = 0;
  std::atomic<size_t> completed_count = 0;
  const auto run_tasks = [&] {
    for (size_t i = next_index++; i < count; i = next_index++) {
      task(i);
      if (progress) progress(stage, ++completed_count, count);
    }
  };
  const size_t thread_count =
      std::min<size_t>(count, threads > 0 ? threads : CountAvailableCores());
  std::vector<std::jthread> workers;
  for (size_t i = 1; i < thread_count; ++i) workers.emplace_back(run_tasks);
  run_tasks();
}

}  // namespace anyview
