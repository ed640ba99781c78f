#pragma once

#include <absl/synchronization/mutex.h>

#include <memory>
#include <optional>
#include <string>

#include "client/internal/connection_pool.h"
#include "client/internal/failover.h"
#include "client/internal/sweep_log.h"
#include "client/track_stream.h"

namespace anyview {

// The Track protocol over a ConnectionPool: it keeps the site on one connection, and resumes it on
// another after a failure or a drain. One thread calls the public methods; the connections' reader
// threads deliver replies and resume. A site with no pending sweep reconnects at its next sweep.
class SiteRouter {
 public:
  SiteRouter(std::string address, ModelChoice model, const Site& site, TrackStream::Handler handler,
             const TrackStreamOptions& options);

  // Opens the site on the first call. Waits until a sweep may be written, and returns whether the
  // model needs intensity.
  absl::StatusOr<bool> WaitUntilWritable();
  absl::Status WriteSweep(const std::shared_ptr<SweepLog::Requests>& requests);
  // Delivers `error` for a sweep that is not sent, after the replies of the earlier sweeps.
  absl::Status RejectSweep(double timestamp, const absl::Status& error);

  // Waits for every reply, and closes the connections.
  absl::Status Finish();

  const TrackStreamOptions& options() const { return options_; }

 private:
  // Guarded by mutex_.
  struct RouteState {
    bool is_draining = false;
    bool has_requested_final_checkpoint = false;
  };
  using Pool = ConnectionPool<v1::TrackRequest, v1::TrackResponse, RouteState>;
  using Route = Pool::Route;

  // Waits until the site has opened and at most `count` replies are undelivered, or it has failed.
  absl::Status WaitForReplies(size_t count) ABSL_LOCKS_EXCLUDED(mutex_);
  bool IsReadyToMove() ABSL_LOCKS_EXCLUDED(mutex_);
  // Opens the site on a new connection, and sends the logged sweeps there.
  void Connect() ABSL_EXCLUSIVE_LOCKS_REQUIRED(write_mutex_) ABSL_LOCKS_EXCLUDED(mutex_);
  void Disconnect() ABSL_LOCKS_EXCLUDED(write_mutex_, mutex_);
  void HandleReply(Route& route, v1::TrackResponse& response) ABSL_LOCKS_EXCLUDED(mutex_);
  // Returns the reply for the handler, unless the sweep already had one.
  std::optional<TrackReply> RecordReply(const v1::TrackResponse& response)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void HandleEnd(Route& route, const absl::Status& status)
      ABSL_LOCKS_EXCLUDED(write_mutex_, mutex_);
  // Returns whether the site can continue after its connection ended with `status`.
  bool PrepareToResume(const absl::Status& status) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const ModelChoice model_;
  const TrackStream::Handler handler_;
  const TrackStreamOptions options_;
  v1::Site site_;  // Constant after construction.

  // Serializes replays and the caller's writes. route_ changes only with both mutexes held.
  absl::Mutex write_mutex_ ABSL_ACQUIRED_BEFORE(mutex_);
  absl::Mutex mutex_;  // Acquired before the pool's.
  Route* route_ ABSL_GUARDED_BY(mutex_) = nullptr;
  SweepLog log_ ABSL_GUARDED_BY(mutex_);
  std::optional<v1::TrackOpened> opened_ ABSL_GUARDED_BY(mutex_);
  size_t undelivered_count_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
  FailoverTimer failover_timer_ ABSL_GUARDED_BY(mutex_);
  double lag_seconds_ ABSL_GUARDED_BY(mutex_) = 0;
  int unknown_version_count_ ABSL_GUARDED_BY(mutex_) = 0;
  // The new version may reject a resent sweep, as when it needs intensity.
  bool is_changing_version_ ABSL_GUARDED_BY(mutex_) = false;
  Pool pool_;  // Last: its threads use the other members until it is destroyed.
};

}  // namespace anyview
