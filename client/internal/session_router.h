#pragma once

#include <absl/synchronization/mutex.h>

#include <map>
#include <optional>
#include <string>

#include "client/internal/connection_pool.h"
#include "client/internal/failover.h"
#include "client/internal/replay_log.h"
#include "client/recognition_stream.h"

namespace anyview {

// The Recognize protocol over a ConnectionPool: it assigns each session to a connection, and
// replays it when that connection fails. One thread calls the public methods; the connections'
// reader threads deliver replies and replay.
class SessionRouter {
 public:
  SessionRouter(std::string address, ModelChoice model, RecognitionStream::Handler handler,
                const StreamOptions& options);

  // Returns the session's ID on the wire. IDs are never reused, so `name` can be reopened before
  // its last reply arrives. The other methods do nothing for a session that has ended.
  std::string OpenSession(const std::string& name);
  bool NeedsIntensity(const std::string& id);
  void WriteChunk(const std::string& id, const ReplayLog::Chunk& chunk);
  // Cancels the session, and reports `status` instead of CANCELLED.
  void AbortSession(const std::string& id, const absl::Status& status);

  // Waits until every session has ended, and closes the connections.
  void Finish();

 private:
  struct RouteState {
    std::optional<bool> needs_intensity;  // Guarded by mutex_.
  };
  using Pool = ConnectionPool<v1::RecognizeRequest, v1::RecognizeResponse, RouteState>;
  using Route = Pool::Route;

  struct Session {
    std::string name;
    Route* route = nullptr;  // Null only before the first AssignRoute succeeds.
    ReplayLog log;
    FailoverTimer failover_timer;
    bool is_cancelled = false;
    absl::Status abort_status;
  };

  // Assigns the session to the pool's current route, and sends its logged chunks there.
  absl::Status AssignRoute(const std::string& id) ABSL_EXCLUSIVE_LOCKS_REQUIRED(write_mutex_);
  void SendChunk(const std::string& id, Route& route, v1::RecognizeRequest& chunk) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(write_mutex_);
  void HandleReply(Route& route, v1::RecognizeResponse& reply);
  void HandleEnd(Route& route, const absl::Status& status);
  // Returns OK if the session can be replayed, and otherwise its final error.
  absl::Status CheckReplayable(Session& session, const absl::Status& end_status) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void DeliverResult(const std::string& id, absl::StatusOr<Verdict> result)
      ABSL_LOCKS_EXCLUDED(delivery_mutex_, mutex_);
  void EnforceReplayLimit() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const ModelChoice model_;
  const RecognitionStream::Handler handler_;
  const StreamOptions options_;

  // Serializes replays and the caller's writes.
  absl::Mutex write_mutex_ ABSL_ACQUIRED_BEFORE(delivery_mutex_);
  // Serializes calls of handler_, so that a session's final result is delivered last.
  absl::Mutex delivery_mutex_ ABSL_ACQUIRED_BEFORE(mutex_);
  absl::Mutex mutex_;  // Acquired before the pool's.
  std::map<std::string, Session> sessions_ ABSL_GUARDED_BY(mutex_);
  uint64_t next_id_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t logged_byte_count_ ABSL_GUARDED_BY(mutex_) = 0;
  Pool pool_;  // Last: its threads use the other members until it is destroyed.
};

}  // namespace anyview
