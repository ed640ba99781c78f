#pragma once

#include "server/rpc/call_handler.h"
#include "wire/compact_points.h"
#include "wire/conversions.h"

// Estimates of a request's memory and time, which decide where it runs.
namespace anyview {

// New sessions and sites are rejected above this memory utilization, so that open ones can grow.
inline constexpr double kMaxUtilizationForNewSessions = 0.8;
// The peak memory of a sweep as a multiple of the decoded cloud, with its copies and indices.
inline constexpr size_t kSweepMemoryFactor = 4;
inline constexpr size_t kMaxInlinePointCount = 4096;

// Returns the size of the PointCloud that `points` decodes to, and of the decoder's buffer.
inline size_t EstimateCloudBytes(const v1::Points& points) {
  const size_t buffer_bytes = points.has_compact() ? kCompactDecodingBytesPerPoint : 0;
  return GetPointCount(points) * (sizeof(Vec3) + buffer_bytes) +
         std::max<size_t>(GetPointCount(points), points.intensity_size()) * sizeof(float);
}

// Whether to run on the gRPC thread, which saves two context switches. The work must take under
// about 0.5 ms, and far less if other calls are open, because a few threads serve them all.
inline bool ShouldRunInline(const ServerState& state, const Model& model, size_t point_count,
                            bool computes_verdict) {
  if (point_count > kMaxInlinePointCount) return false;
  return !computes_verdict || (state.accounts.call_count() == 1 && model.cell_cap() <= 1024 &&
                               model.traits().has_low_latency);
}

// Returns the priority of a task that cannot yield until it has processed `point_count` points.
inline Priority SelectPriority(size_t point_count) {
  return point_count > 65'536 ? Priority::kBulk : Priority::kInteractive;
}

inline void CountReceivedPoints(const ClientAccount& account, const ModelMetrics& model_metrics,
                                size_t point_count) {
  model_metrics.points.Increment(static_cast<double>(point_count));
  account.metrics.points->Increment(static_cast<double>(point_count));
}

inline absl::Status MakeCancelledError() {
  return MakeError(reason::kCancelled, "the call was cancelled, or its deadline expired");
}

}  // namespace anyview
