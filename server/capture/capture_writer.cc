#include "server/capture/capture_writer.h"

#include <spdlog/spdlog.h>

#include "core/base/errors.h"
#include "server/polling/periodic_task.h"

namespace anyview {
namespace {

constexpr size_t kMaxQueuedObjectCount = 128;
constexpr absl::Duration kCaptureWriteInterval = absl::Milliseconds(100);
constexpr std::chrono::seconds kCaptureWriteTimeout(2);

}  // namespace

CaptureWriter::CaptureWriter(const CaptureOptions& options, Metrics& metrics)
    : metrics_(metrics.RegisterCapture()),
      store_(std::make_shared<CaptureStore>(options)),
      thread_(StartPeriodicTask(kCaptureWriteInterval,
                                [this](const std::stop_token&) { WriteQueue(); })) {
  spdlog::info("capturing up to {} objects and {} MiB in {}", options.max_objects, options.max_mib,
               options.directory.string());
}

CaptureWriter::~CaptureWriter() {
  thread_.request_stop();
  thread_.join();
  WriteQueue();
}

void CaptureWriter::Enqueue(CapturedObject object) {
  const absl::MutexLock lock(&mutex_);
  if (queue_.size() < kMaxQueuedObjectCount) {
    queue_.push_back(std::move(object));
  } else {
    metrics_.dropped.Increment();
  }
}

void CaptureWriter::WriteQueue() {
  std::vector<CapturedObject> batch;
  const bool is_first_batch = std::exchange(is_first_batch_, false);
  if (!write_task_.is_pending()) {
    const absl::MutexLock lock(&mutex_);
    batch.swap(queue_);
    if (batch.empty() && !is_first_batch) return;
  }
  const absl::StatusOr<BatchResult> result = write_task_.Run(
      [store = store_, batch = std::move(batch), is_first_batch] {
        BatchResult totals;
        if (is_first_batch) totals.status = store->Scan();
        for (const CapturedObject& object : batch) {
          const absl::Status status = store->Write(object);
          ++(status.ok() ? totals.written_count : totals.failed_count);
          totals.status.Update(status);
        }
        return totals;
      },
      {}, kCaptureWriteTimeout);
  if (!result.ok()) return;  // It is still pending, and the next call polls it.
  metrics_.written.Increment(static_cast<double>(result->written_count));
  metrics_.failed.Increment(static_cast<double>(result->failed_count));
  const bool was_failing = std::exchange(is_failing_, !result->status.ok());
  if (is_failing_ == was_failing) return;
  if (is_failing_) {
    spdlog::error("objects are not being captured: {}", GetMessage(result->status));
  } else {
    spdlog::info("objects are being captured again");
  }
}

}  // namespace anyview
