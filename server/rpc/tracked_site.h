#pragma once

#include <absl/container/btree_set.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "anyview/v1/track.pb.h"
#include "core/track/tracker.h"
#include "server/rpc/server_state.h"

namespace anyview {

// The site of one Track stream: its tracker, the chunks of the current sweep, and their memory
// quota and metrics. Not thread-safe.
class TrackedSite {
 public:
  static absl::StatusOr<std::unique_ptr<TrackedSite>> Open(ServerState& state,
                                                           ClientAccount& account,
                                                           const v1::TrackSetup& setup);
  TrackedSite(const TrackedSite&) = delete;
  TrackedSite& operator=(const TrackedSite&) = delete;
  ~TrackedSite();

  v1::TrackOpened Describe() const;

  // Returns TOO_LARGE if `points` would take the current sweep past a limit. Does not decode them.
  absl::Status CheckLimits(const v1::Points& points) const;
  absl::Status AddChunk(const v1::Points& points);
  void DiscardChunks();

  // Tracks the chunks that were added, and sets the update and, if due, the checkpoint. After an
  // error, the tracker is unchanged.
  absl::Status TrackSweep(const v1::TrackRequest& request, const std::function<bool()>& cancelled,
                          v1::TrackResponse& reply);

  // Charges the tracker's present size and `reply_bytes` to the client's memory quota.
  absl::Status UpdateMemoryLease(size_t reply_bytes);

  size_t chunk_bytes() const { return chunk_bytes_; }

 private:
  TrackedSite(ServerState& state, ClientAccount& account, const ServedModel& served,
              Tracker tracker, bool is_resumed);

  void CountUpdate(const TrackUpdate& update);

  Metrics& metrics_;
  Capture* const capture_;  // Null without --capture.
  ClientAccount& account_;
  const std::shared_ptr<const ModelMetrics> model_metrics_;
  const SweepMetrics sweep_metrics_;
  Tracker tracker_;
  ResourceQuota::Lease tracker_memory_;

  Sweep sweep_;
  size_t point_count_ = 0;
  size_t chunk_bytes_ = 0;
  ResourceQuota::Lease chunk_memory_;

  int sweeps_until_checkpoint_;
  size_t classified_count_ = 0;  // In the previous update.
  // The latest kMaxTrackCount ids that were reported with a class. A hidden track returns with its
  // id.
  absl::btree_set<uint64_t> counted_ids_;
  bool counts_new_tracks_;  // False until a resumed site's existing tracks are known.
};

}  // namespace anyview
