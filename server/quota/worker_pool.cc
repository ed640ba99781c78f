#include "server/quota/worker_pool.h"

#include <sched.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace anyview {
namespace {

// The kernel's struct sched_attr, which glibc declares only from 2.41.
struct SchedulingAttributes {
  uint32_t size = sizeof(SchedulingAttributes);
  uint32_t policy = SCHED_BATCH;
  uint64_t flags = 0;
  int32_t nice = 0;
  uint32_t priority = 0;
  uint64_t runtime_ns = 0;
  uint64_t deadline_ns = 0;
  uint64_t period_ns = 0;
};

// Raises the calling thread's nice value and lengthens its time slice: from Linux 6.12, a waking
// thread preempts one with a longer slice. SCHED_IDLE would starve it on a saturated machine.
void LowerThreadPriority() {
  constexpr int kNiceIncrement = 5;
  constexpr uint64_t kTimeSliceNanoseconds = 100'000'000;
  const int nice = std::min(19, getpriority(PRIO_PROCESS, 0) + kNiceIncrement);
  const SchedulingAttributes attributes{.nice = nice, .runtime_ns = kTimeSliceNanoseconds};
  // On Linux, both calls apply to the calling thread only. Some sandboxes lack the first.
  if (syscall(SYS_sched_setattr, 0, &attributes, 0) != 0 && setpriority(PRIO_PROCESS, 0, nice) != 0)
    spdlog::warn("cannot lower a bulk worker's priority: sweeps may delay other requests");
}

}  // namespace

WorkerPool::WorkerPool(int thread_count, Priority priority) {
  for (int i = 0; i < thread_count; ++i) {
    threads_.emplace_back([this, priority] {
      if (priority == Priority::kBulk) LowerThreadPriority();
      while (const std::function<void()> task = PopTask()) task();
    });
  }
}

WorkerPool::~WorkerPool() {
  const absl::MutexLock lock(&mutex_);
  is_stopping_ = true;
  task_available_.SignalAll();
}

void WorkerPool::Submit(const std::string& queue_name, std::function<void()> task) {
  // Signals under the lock, because the pool may be destroyed as soon as the task has run.
  const absl::MutexLock lock(&mutex_);
  auto& tasks = queues_[queue_name];
  if (tasks.empty()) schedule_.push_back(queue_name);
  tasks.push_back(std::move(task));
  task_available_.Signal();
}

std::function<void()> WorkerPool::PopTask() {
  const absl::MutexLock lock(&mutex_);
  while (schedule_.empty()) {
    if (is_stopping_) return nullptr;
    task_available_.Wait(&mutex_);
  }
  const auto queue = queues_.find(schedule_.front());
  schedule_.pop_front();
  std::function<void()> task = std::move(queue->second.front());
  queue->second.pop_front();
  if (queue->second.empty()) {
    queues_.erase(queue);
  } else {
    schedule_.push_back(queue->first);
  }
  return task;
}

}  // namespace anyview
