#include "client/internal/session_router.h"

#include <algorithm>

#include "anyview/v1/models.grpc.pb.h"
#include "anyview/v1/recognizer.grpc.pb.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "wire/conversions.h"

namespace anyview {
namespace {

auto StartRecognize(const Channel& channel, grpc::ClientContext& context) {
  return v1::Recognizer::NewStub(channel.grpc)->Recognize(&context);
}

// Returns ModelInfo.needs_intensity, or true if DescribeModel fails or takes over 2 s.
bool QueryNeedsIntensity(const Channel& channel, const std::string& model, absl::Time deadline) {
  grpc::ClientContext context;
  channel.AddAuthorization(context);
  context.set_deadline(absl::ToChronoTime(std::min(deadline, absl::Now() + absl::Seconds(2))));
  v1::DescribeModelRequest request;
  request.set_name(model);
  v1::DescribeModelResponse response;
  return !v1::Models::NewStub(channel.grpc)->DescribeModel(&context, request, &response).ok() ||
         response.model().needs_intensity();
}

}  // namespace

SessionRouter::SessionRouter(std::string address, ModelChoice model,
                             RecognitionStream::Handler handler, const StreamOptions& options)
    : model_(std::move(model)),
      handler_(std::move(handler)),
      options_(options),
      pool_(std::move(address), options.credentials,
            options.timeout ? absl::Now() + absl::FromChrono(*options.timeout)
                            : absl::InfiniteFuture(),
            StartRecognize,
            {std::bind_front(&SessionRouter::HandleReply, this),
             std::bind_front(&SessionRouter::HandleEnd, this)}) {}

std::string SessionRouter::OpenSession(const std::string& name) {
  const absl::MutexLock write_lock(&write_mutex_);
  std::string id;
  {
    const absl::MutexLock lock(&mutex_);
    id = std::to_string(next_id_++);
    sessions_[id].name = name;
  }
  if (const absl::Status status = AssignRoute(id); !status.ok()) DeliverResult(id, status);
  return id;
}

absl::Status SessionRouter::AssignRoute(const std::string& id) {
  ASSIGN_OR_RETURN(Route* const route, pool_.Acquire());
  std::vector<ReplayLog::Chunk> chunks;
  {
    const absl::MutexLock lock(&mutex_);
    Session& session = sessions_.at(id);
    session.route = route;
    chunks = session.log.Restart();
  }
  for (const ReplayLog::Chunk& chunk : chunks) SendChunk(id, *route, *chunk);
  return absl::OkStatus();
}

bool SessionRouter::NeedsIntensity(const std::string& id) {
  const absl::MutexLock write_lock(&write_mutex_);
  Route* route = nullptr;
  {
    const absl::MutexLock lock(&mutex_);
    const auto entry = sessions_.find(id);
    if (entry == sessions_.end()) return false;
    route = entry->second.route;
    if (const std::optional<bool> cached = route->state().needs_intensity) return *cached;
  }
  const bool needs_intensity =
      QueryNeedsIntensity(route->connection().channel(), model_.name, pool_.deadline());
  const absl::MutexLock lock(&mutex_);
  return route->state().needs_intensity.emplace(needs_intensity);
}

void SessionRouter::WriteChunk(const std::string& id, const ReplayLog::Chunk& chunk) {
  const absl::MutexLock write_lock(&write_mutex_);
  Route* route = nullptr;
  {
    const absl::MutexLock lock(&mutex_);
    const auto entry = sessions_.find(id);
    if (entry == sessions_.end() || entry->second.is_cancelled) return;
    Session& session = entry->second;
    route = session.route;
    session.is_cancelled = chunk->cancel();
    logged_byte_count_ -= session.log.byte_count();
    session.log.Append(chunk);
    logged_byte_count_ += session.log.byte_count();
    EnforceReplayLimit();
  }
  SendChunk(id, *route, *chunk);
}

void SessionRouter::EnforceReplayLimit() {
  if (logged_byte_count_ <= options_.replay_bytes) return;
  // Discards the logs that are already unreplayable first, and then the largest.
  std::vector<ReplayLog*> logs;
  logs.reserve(sessions_.size());
  for (auto& [id, session] : sessions_) logs.push_back(&session.log);
  std::ranges::sort(logs, {}, [](const ReplayLog* log) {
    return std::pair(!log->is_replayable(), log->byte_count());
  });
  // The low-water mark of 7/8 amortizes the sort.
  for (; logged_byte_count_ > options_.replay_bytes / 8 * 7; logs.pop_back()) {
    logged_byte_count_ -= logs.back()->byte_count();
    logs.back()->DiscardChunks();
  }
}

void SessionRouter::SendChunk(const std::string& id, Route& route,
                              v1::RecognizeRequest& chunk) const {
  chunk.set_session_id(id);
  if (chunk.sequence() == 0) {
    chunk.set_model(model_.name);
    chunk.set_model_version(model_.version);
  }
  route.connection().Write(chunk);
}

void SessionRouter::AbortSession(const std::string& id, const absl::Status& status) {
  {
    const absl::MutexLock lock(&mutex_);
    if (const auto entry = sessions_.find(id); entry != sessions_.end())
      entry->second.abort_status = status;
  }
  auto chunk = std::make_shared<v1::RecognizeRequest>();
  chunk->set_cancel(true);
  WriteChunk(id, chunk);
}

void SessionRouter::HandleReply(Route& route, v1::RecognizeResponse& reply) {
  if (reply.has_drain()) pool_.Drain(route);
  {
    const absl::MutexLock lock(&mutex_);
    const auto entry = sessions_.find(reply.session_id());
    if (entry == sessions_.end()) return;
    // The model was replaced after DescribeModel.
    if (reply.error().reason() == reason::kMissingIntensity.name)
      route.state().needs_intensity = true;
    Session& session = entry->second;
    logged_byte_count_ -= session.log.byte_count();
    const bool is_new_reply = session.log.Acknowledge(reply);
    logged_byte_count_ += session.log.byte_count();
    if (is_new_reply) {
      session.failover_timer.RecordProgress();
      pool_.ResetBackoff();
    } else if (session.log.is_fully_acknowledged()) {
      session.failover_timer.RecordReplayComplete(FailoverTimer::Clock::now());
    }
    if (!is_new_reply && !reply.has_error()) return;
  }
  if (reply.has_verdict()) DeliverResult(reply.session_id(), FromMessage(reply.verdict()));
  if (reply.has_error()) DeliverResult(reply.session_id(), FromMessage(reply.error()));
}

void SessionRouter::HandleEnd(Route& route, const absl::Status& status) {
  // Blocks the caller's writes, so that no chunks accumulate while there is no server.
  const absl::MutexLock write_lock(&write_mutex_);
  std::vector<std::pair<std::string, absl::Status>> interrupted;
  {
    const absl::MutexLock lock(&mutex_);
    for (auto& [id, session] : sessions_) {
      if (session.route == &route) interrupted.emplace_back(id, CheckReplayable(session, status));
    }
  }
  if (std::ranges::any_of(interrupted, [](const auto& entry) { return entry.second.ok(); }))
    pool_.WaitForBackoff();
  for (auto& [id, session_status] : interrupted) {
    if (session_status.ok()) session_status = AssignRoute(id);
    if (!session_status.ok()) DeliverResult(id, session_status);
  }
}

absl::Status SessionRouter::CheckReplayable(Session& session,
                                            const absl::Status& end_status) const {
  if (session.is_cancelled)
    return MakeError(reason::kCancelled, "the client cancelled the session");
  if (!IsResumable(end_status)) return end_status;
  if (!session.log.is_replayable()) {
    return AnnotateStatus(
        fmt::format("the session cannot be replayed: its chunks exceeded replay_bytes ({})",
                    options_.replay_bytes),
        end_status);
  }
  return session.failover_timer.RecordFailure(FailoverTimer::Clock::now(), options_.failover)
             ? absl::OkStatus()
             : end_status;
}

void SessionRouter::DeliverResult(const std::string& id, absl::StatusOr<Verdict> result) {
  const absl::MutexLock delivery_lock(&delivery_mutex_);
  std::string name;
  {
    const absl::MutexLock lock(&mutex_);
    const auto entry = sessions_.find(id);
    if (entry == sessions_.end()) return;
    Session& session = entry->second;
    name = session.name;
    if (!result.ok() && !session.abort_status.ok()) result = session.abort_status;
    if (!result.ok() || result->final) {
      logged_byte_count_ -= session.log.byte_count();
      if (session.route != nullptr) pool_.Release(*session.route);
      sessions_.erase(entry);
    }
  }
  handler_(name, result);
}

void SessionRouter::Finish() {
  {
    const absl::MutexLock lock(&mutex_);
    mutex_.Await(absl::Condition(
        +[](decltype(sessions_)* sessions) { return sessions->empty(); }, &sessions_));
  }
  pool_.Close();  // Also waits for a handler call in progress.
}

}  // namespace anyview
