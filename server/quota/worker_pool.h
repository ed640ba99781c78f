#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

namespace anyview {

enum class Priority : uint8_t {
  kInteractive,  // Tasks of a few milliseconds.
  kBulk,         // Long tasks. The kernel preempts their threads in favor of all others.
};

// A thread pool that serves named FIFO queues round-robin, so one client's backlog delays another
// client by one task. Queues are unbounded: callers are limited by their quotas. Thread-safe.
class WorkerPool {
 public:
  WorkerPool(int thread_count, Priority priority);

  // Runs the remaining tasks before it returns.
  ~WorkerPool();

  void Submit(const std::string& queue_name, std::function<void()> task)
      ABSL_LOCKS_EXCLUDED(mutex_);
  size_t thread_count() const { return threads_.size(); }

 private:
  // Blocks for the next task. Returns an empty function once the pool is stopping and drained.
  std::function<void()> PopTask() ABSL_LOCKS_EXCLUDED(mutex_);

  absl::Mutex mutex_;
  absl::CondVar task_available_;
  // Holds only non-empty queues.
  std::unordered_map<std::string, std::list<std::function<void()>>> queues_ ABSL_GUARDED_BY(mutex_);
  std::deque<std::string> schedule_ ABSL_GUARDED_BY(mutex_);
  bool is_stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_;  // Declared last, so that they are joined first.
};

}  // namespace anyview
