#include "server/rpc/session_table.h"

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "server/rpc/request_cost.h"

namespace anyview {
namespace {

constexpr size_t kMaxSessionIdBytes = 256;
constexpr size_t kSessionEntryBytes = 1024;

v1::RecognizeResponse MakeEmptyReply(const v1::RecognizeRequest& chunk) {
  v1::RecognizeResponse reply;
  // A far too long ID is not echoed, because queued replies are not charged to a quota.
  if (chunk.session_id().size() <= 4 * kMaxSessionIdBytes) reply.set_session_id(chunk.session_id());
  reply.set_sequence(chunk.sequence());
  return reply;
}

}  // namespace

SessionTable::~SessionTable() {
  state_.metrics.abandoned_sessions().Increment(static_cast<double>(sessions_.size()));
}

bool SessionTable::CanHandleInline(const v1::RecognizeRequest& chunk) const {
  const size_t point_count = GetPointCount(chunk.points());
  const bool computes_verdict = chunk.last() || chunk.end_view() || !chunk.skip_verdict();
  if (const auto entry = sessions_.find(chunk.session_id()); entry != sessions_.end())
    return ShouldRunInline(state_, entry->second.session.model(), point_count, computes_verdict);
  const absl::StatusOr<ServedModel> served = state_.registry.Find(chunk.model());
  return served.ok() && ShouldRunInline(state_, *served->model, point_count, computes_verdict);
}

v1::RecognizeResponse SessionTable::HandleChunk(const v1::RecognizeRequest& chunk) {
  v1::RecognizeResponse reply = MakeEmptyReply(chunk);
  if (const absl::Status status = ApplyChunk(chunk, reply); !status.ok())
    return RejectChunk(chunk, status);
  if (chunk.last()) sessions_.erase(chunk.session_id());
  return reply;
}

v1::RecognizeResponse SessionTable::RejectChunk(const v1::RecognizeRequest& chunk,
                                                const absl::Status& error) {
  sessions_.erase(chunk.session_id());
  state_.metrics.CountError(error);
  v1::RecognizeResponse reply = MakeEmptyReply(chunk);
  ToMessage(error, *reply.mutable_error());
  return reply;
}

void SessionTable::ExpireIdleSessions(Clock::time_point now) {
  if (now < next_expiry_check_) return;
  const auto idle_timeout = std::chrono::duration_cast<Clock::duration>(
      std::chrono::duration<double>(limits().idle_seconds));
  next_expiry_check_ = now + idle_timeout / 16;
  std::erase_if(expired_sessions_,
                [&](const auto& entry) { return now - entry.second > 4 * idle_timeout; });
  const size_t expired_count = std::erase_if(sessions_, [&](const auto& entry) {
    if (now - entry.second.last_chunk_time <= idle_timeout) return false;
    if (expired_sessions_.size() < limits().stream_sessions) expired_sessions_[entry.first] = now;
    return true;
  });
  state_.metrics.abandoned_sessions().Increment(static_cast<double>(expired_count));
}

absl::StatusOr<SessionTable::SessionState*> SessionTable::FindOrOpenSession(
    const v1::RecognizeRequest& chunk) {
  const std::string& id = chunk.session_id();
  if (id.empty() || id.size() > kMaxSessionIdBytes) {
    return MakeError(reason::kBadSessionId, "session_id must have 1 to {} bytes, got {}",
                     kMaxSessionIdBytes, id.size());
  }
  if (const auto entry = sessions_.find(id); entry != sessions_.end()) {
    if (chunk.sequence() == entry->second.next_sequence) return &entry->second;
    return MakeError(reason::kSequenceGap,
                     "gap in the session's sequence: expected chunk {}, got {}",
                     entry->second.next_sequence, chunk.sequence());
  }
  const bool has_expired = expired_sessions_.erase(id) > 0;
  if (chunk.sequence() == 0) return OpenSession(chunk);
  if (has_expired) {
    return MakeError(reason::kIdle,
                     "the session expired after {} s without a chunk (--idle-seconds)",
                     limits().idle_seconds);
  }
  return MakeError(reason::kSessionNotOpen,
                   "chunk {} belongs to no open session: a session starts with sequence 0",
                   chunk.sequence());
}

absl::StatusOr<SessionTable::SessionState*> SessionTable::OpenSession(
    const v1::RecognizeRequest& chunk) {
  ASSIGN_OR_RETURN(const ServedModel served,
                   state_.registry.Find(chunk.model(), chunk.model_version()));
  if (sessions_.size() >= limits().stream_sessions) {
    return MakeError(
        reason::kTooManySessions,
        "the stream's limit of {} open sessions (--max-stream-sessions) has been reached",
        limits().stream_sessions);
  }
  SessionState entry{Session(served.model), served.metrics, ResourceQuota::Lease(account_.sessions),
                     ResourceQuota::Lease(account_.memory)};
  RETURN_IF_ERROR(entry.session_slot.Resize(1));
  RETURN_IF_ERROR(entry.memory.Resize(kSessionEntryBytes, kMaxUtilizationForNewSessions));
  if (state_.capture) entry.recorder.emplace(state_.capture->CreateSessionRecorder());
  return &sessions_.emplace(chunk.session_id(), std::move(entry)).first->second;
}

absl::Status SessionTable::AddPoints(const v1::RecognizeRequest& chunk, SessionState& entry) const {
  Session& session = entry.session;
  if (session.points_used() + session.points_dropped() + GetPointCount(chunk.points()) >
      limits().session_points) {
    return MakeError(reason::kTooLarge,
                     "a session may have at most {} points (--max-session-points)",
                     limits().session_points);
  }
  ASSIGN_OR_RETURN(const PointCloud cloud, FromMessage(chunk.points()));
  CountReceivedPoints(account_, *entry.metrics, cloud.size());
  RETURN_IF_ERROR(session.Add(cloud));
  if (entry.recorder) entry.recorder->Add(cloud);
  return absl::OkStatus();
}

absl::Status SessionTable::EndView(SessionState& entry, v1::RecognizeResponse& reply) const {
  if (++entry.view_count > limits().session_views) {
    return MakeError(reason::kTooLarge, "a session may have at most {} views (--max-session-views)",
                     limits().session_views);
  }
  Session& session = entry.session;
  const SessionPosition previous_start = session.replay_start();
  RETURN_IF_ERROR(session.EndView());
  if (entry.recorder) entry.recorder->EndView();
  if (const SessionPosition& start = session.replay_start(); start != previous_start) {
    v1::Forgotten& forgotten = *reply.mutable_forgotten();
    forgotten.set_chunks(start.chunk_count);
    forgotten.set_points_used(start.points_used);
    forgotten.set_points_dropped(start.points_dropped);
  }
  return absl::OkStatus();
}

absl::Status SessionTable::ApplyChunk(const v1::RecognizeRequest& chunk,
                                      v1::RecognizeResponse& reply) {
  ASSIGN_OR_RETURN(SessionState* const entry, FindOrOpenSession(chunk));
  if (chunk.cancel()) return MakeError(reason::kCancelled, "the client cancelled the session");
  ++entry->next_sequence;
  entry->last_chunk_time = Clock::now();
  RETURN_IF_ERROR(AddPoints(chunk, *entry));
  if (chunk.end_view()) RETURN_IF_ERROR(EndView(*entry, reply));

  Session& session = entry->session;
  if (chunk.last()) {
    ASSIGN_OR_RETURN(const Verdict verdict, session.Finish());
    entry->metrics->CountFinalVerdict(verdict);
    if (entry->recorder)
      state_.capture->OfferSession(account_.name, chunk.session_id(), *entry->recorder, verdict);
    ToMessage(verdict, *reply.mutable_verdict());
    return absl::OkStatus();
  }
  if (const auto verdict = chunk.skip_verdict() ? std::nullopt : session.ComputeInterimVerdict()) {
    ToMessage(*verdict, *reply.mutable_verdict());
  } else {
    reply.mutable_pending()->set_model_version(session.model().version);
  }
  return entry->memory.Resize(kSessionEntryBytes + session.bytes());
}

}  // namespace anyview
