#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>

#include <chrono>
#include <map>
#include <string>

#include "core/recognize/find.h"
#include "core/recognize/model.h"
#include "core/track/track.h"
#include "server/capture/capture_writer.h"
#include "server/capture/session_recorder.h"

namespace anyview {

// Selects the unknown and doubtful objects that --capture keeps. An Offer method copies the points
// of the selected objects, and does no I/O. `client` is the name of a token. Thread-safe.
class Capture {
 public:
  // The number of objects of one group that are selected without delay.
  static constexpr size_t kBurstSize = 32;
  // Smaller objects are of no use for training.
  static constexpr size_t kMinPointCount = 20;

  Capture(const CaptureOptions& options, Metrics& metrics);

  // The recorder must not outlive this object.
  SessionRecorder CreateSessionRecorder() { return SessionRecorder(recorder_memory_); }

  // Each argument is the input or the result of a successful call.
  void OfferObject(const std::string& client, const PointCloud& cloud, const Verdict& verdict);
  void OfferSession(const std::string& client, const std::string& session_id,
                    const SessionRecorder& recorder, const Verdict& verdict);
  void OfferFindings(const std::string& client, const PointCloud& sweep, const Findings& findings);
  void OfferTracks(const std::string& client, const Model& model, const Sweep& sweep,
                   const TrackUpdate& update);

 private:
  using Clock = std::chrono::steady_clock;

  // Whether to keep an object, whose `score` is its detection score or else its confidence. If so,
  // it is charged to its group's rate limit.
  bool Select(const Verdict& verdict, float score, size_t point_count, bool is_track = false)
      ABSL_LOCKS_EXCLUDED(mutex_);
  // Returns a random permutation of [0, count), so that the rate limit favors no part of a sweep.
  std::vector<size_t> ShuffleIndices(size_t count);
  // Sets the time and the points of `object`, and enqueues it.
  void Keep(CapturedObject object, std::span<const PointCloud> chunks);

  const float max_doubtful_score_;
  const Clock::duration interval_;
  ResourceQuota recorder_memory_;
  std::atomic<uint64_t> shuffle_count_ = 0;
  absl::Mutex mutex_;
  // The state of each group's token bucket: the time at which it is full again.
  std::map<std::string, Clock::time_point> refill_times_ ABSL_GUARDED_BY(mutex_);
  CaptureWriter writer_;
};

}  // namespace anyview
