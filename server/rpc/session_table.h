#pragma once

#include <string>
#include <unordered_map>

#include "anyview/v1/recognizer.pb.h"
#include "core/recognize/session.h"
#include "server/rpc/call_handler.h"

namespace anyview {

// The sessions of one Recognize stream, and the rules of its protocol. Not thread-safe.
class SessionTable {
 public:
  SessionTable(ServerState& state, ClientAccount& account) : state_(state), account_(account) {}
  SessionTable(const SessionTable&) = delete;
  SessionTable& operator=(const SessionTable&) = delete;

  // Counts the open sessions as abandoned.
  ~SessionTable();

  // See ShouldRunInline.
  bool CanHandleInline(const v1::RecognizeRequest& chunk) const;

  // Applies `chunk` to its session and returns the reply. An error ends that session only.
  v1::RecognizeResponse HandleChunk(const v1::RecognizeRequest& chunk);

  // Ends the chunk's session, and returns a reply with `error`.
  v1::RecognizeResponse RejectChunk(const v1::RecognizeRequest& chunk, const absl::Status& error);

  // Ends the sessions that have received no chunk for --idle-seconds.
  void ExpireIdleSessions(Clock::time_point now);

  bool empty() const { return sessions_.empty(); }

 private:
  struct SessionState {
    Session session;
    std::shared_ptr<const ModelMetrics> metrics;
    ResourceQuota::Lease session_slot;
    ResourceQuota::Lease memory;
    Clock::time_point last_chunk_time;
    uint64_t next_sequence = 0;
    uint64_t view_count = 0;
    std::optional<SessionRecorder> recorder;  // Only with --capture.
  };

  absl::StatusOr<SessionState*> FindOrOpenSession(const v1::RecognizeRequest& chunk);
  absl::StatusOr<SessionState*> OpenSession(const v1::RecognizeRequest& chunk);
  absl::Status AddPoints(const v1::RecognizeRequest& chunk, SessionState& entry) const;
  absl::Status EndView(SessionState& entry, v1::RecognizeResponse& reply) const;
  absl::Status ApplyChunk(const v1::RecognizeRequest& chunk, v1::RecognizeResponse& reply);

  const Limits& limits() const { return state_.options.limits; }

  ServerState& state_;
  ClientAccount& account_;
  std::unordered_map<std::string, SessionState> sessions_;
  // Expiry times, kept for four idle timeouts so that a late chunk fails with IDLE.
  std::unordered_map<std::string, Clock::time_point> expired_sessions_;
  Clock::time_point next_expiry_check_;
};

}  // namespace anyview
