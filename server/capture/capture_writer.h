#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>

#include <memory>
#include <thread>
#include <vector>

#include "server/capture/capture_store.h"
#include "server/metrics/metrics.h"
#include "server/polling/detached_task.h"

namespace anyview {

// A bounded queue in front of a CaptureStore. Failures are logged and counted. Thread-safe.
class CaptureWriter {
 public:
  CaptureWriter(const CaptureOptions& options, Metrics& metrics);

  // Writes the queued objects, but waits at most a few seconds for the disk.
  ~CaptureWriter();

  // Never waits for the disk: the object is dropped if the queue is full.
  void Enqueue(CapturedObject object) ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  struct BatchResult {
    size_t written_count = 0;
    size_t failed_count = 0;
    absl::Status status;  // The first error.
  };

  void WriteQueue() ABSL_LOCKS_EXCLUDED(mutex_);

  const CaptureMetrics metrics_;
  absl::Mutex mutex_;
  std::vector<CapturedObject> queue_ ABSL_GUARDED_BY(mutex_);

  // Only WriteQueue uses these four. `store_` is shared with a task that may outlive this object.
  const std::shared_ptr<CaptureStore> store_;
  DetachedTask<BatchResult> write_task_;
  bool is_first_batch_ = true;
  bool is_failing_ = false;

  std::jthread thread_;  // Declared last, because it uses the other members.
};

}  // namespace anyview
