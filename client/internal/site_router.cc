#include "client/internal/site_router.h"

#include <algorithm>

#include "anyview/v1/recognizer.grpc.pb.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "wire/conversions.h"
#include "wire/track_conversions.h"

namespace anyview {
namespace {

// During a rollout, another replica may still have the site's model version.
constexpr int kMaxUnknownVersionRetryCount = 3;

auto StartTrack(const Channel& channel, grpc::ClientContext& context) {
  return v1::Recognizer::NewStub(channel.grpc)->Track(&context);
}

}  // namespace

SiteRouter::SiteRouter(std::string address, ModelChoice model, const Site& site,
                       TrackStream::Handler handler, const TrackStreamOptions& options)
    : model_(std::move(model)),
      handler_(std::move(handler)),
      options_(options),
      log_(options.checkpoint),
      pool_(std::move(address), options.credentials, absl::InfiniteFuture(), StartTrack,
            {std::bind_front(&SiteRouter::HandleReply, this),
             std::bind_front(&SiteRouter::HandleEnd, this)}) {
  ToMessage(site, site_);
}

absl::StatusOr<bool> SiteRouter::WaitUntilWritable() {
  {
    const absl::MutexLock write_lock(&write_mutex_);
    absl::ReleasableMutexLock lock(&mutex_);
    const bool is_first_sweep = !opened_ && failure_.ok();
    lock.Release();
    if (is_first_sweep) Connect();
  }
  const bool is_moving = IsReadyToMove();
  RETURN_IF_ERROR(
      WaitForReplies(is_moving ? 0 : std::max<size_t>(options_.max_pending_sweeps, 1) - 1));
  if (is_moving) Disconnect();
  const absl::MutexLock lock(&mutex_);
  return opened_ && opened_->needs_intensity();
}

bool SiteRouter::IsReadyToMove() {
  const absl::MutexLock lock(&mutex_);
  if (route_ == nullptr) return false;
  // One more sweep fetches a checkpoint first, so that nothing has to be resent.
  const RouteState& state = route_->state();
  return state.is_draining && (log_.empty() || state.has_requested_final_checkpoint);
}

absl::Status SiteRouter::WaitForReplies(size_t count) {
  const auto is_done = [&]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) {
    return !failure_.ok() || ((opened_ || route_ == nullptr) && undelivered_count_ <= count);
  };
  const absl::MutexLock lock(&mutex_);
  mutex_.Await(absl::Condition(&is_done));
  return failure_;
}

absl::Status SiteRouter::WriteSweep(const std::shared_ptr<SweepLog::Requests>& requests) {
  const absl::MutexLock write_lock(&write_mutex_);
  Route* route = nullptr;
  {
    const absl::MutexLock lock(&mutex_);
    RETURN_IF_ERROR(failure_);
    route = route_;
    log_.Append(requests);
    ++undelivered_count_;
    const bool is_draining = route != nullptr && route->state().is_draining;
    if (is_draining) route->state().has_requested_final_checkpoint = true;
    requests->back().set_request_checkpoint(is_draining ||
                                            log_.byte_count() > options_.replay_bytes);
  }
  if (route == nullptr) {
    Connect();
  } else {
    for (const v1::TrackRequest& request : *requests) route->connection().Write(request);
  }
  return absl::OkStatus();
}

absl::Status SiteRouter::RejectSweep(double timestamp, const absl::Status& error) {
  RETURN_IF_ERROR(WaitForReplies(0));
  handler_({.timestamp = timestamp, .update = error});
  return absl::OkStatus();
}

void SiteRouter::Connect() {
  const absl::StatusOr<Route*> route = pool_.Acquire();
  v1::TrackRequest opening;
  std::deque<SweepLog::Entry> entries;
  size_t applied_count = 0;
  {
    const absl::MutexLock lock(&mutex_);
    route_ = route.value_or(nullptr);
    failure_.Update(route.status());
    if (!route.ok()) return;
    v1::TrackSetup& setup = *opening.mutable_setup();
    setup.set_model(opened_ ? opened_->model() : model_.name);
    setup.set_model_version(opened_ ? opened_->model_version() : model_.version);
    *setup.mutable_site() = site_;
    setup.set_checkpoint(log_.checkpoint());
    setup.set_lag_seconds(lag_seconds_);
    entries = log_.Restart();
    applied_count = log_.applied_count();
  }
  Pool::Connection& connection = (*route)->connection();
  connection.Write(opening);
  for (size_t i = 0; i < entries.size(); ++i) {
    if (i < applied_count) entries[i].requests->back().set_lossless(true);
    for (const v1::TrackRequest& request : *entries[i].requests) connection.Write(request);
  }
}

void SiteRouter::Disconnect() {
  const absl::MutexLock write_lock(&write_mutex_);
  const absl::MutexLock lock(&mutex_);
  if (Route* const route = std::exchange(route_, nullptr)) {
    pool_.Drain(*route);
    pool_.Release(*route);
  }
}

void SiteRouter::HandleReply(Route& route, v1::TrackResponse& response) {
  std::optional<TrackReply> reply;
  {
    const absl::MutexLock lock(&mutex_);
    if (response.has_drain()) route.state().is_draining = true;
    if (&route != route_ || !failure_.ok()) return;
    if (response.has_opened()) {
      opened_ = response.opened();
      unknown_version_count_ = 0;
    }
    if ((response.has_update() || response.has_error()) && log_.expects_reply())
      reply = RecordReply(response);
  }
  if (!reply) return;
  handler_(*reply);
  const absl::MutexLock lock(&mutex_);
  --undelivered_count_;
}

std::optional<TrackReply> SiteRouter::RecordReply(const v1::TrackResponse& response) {
  const std::optional<double> timestamp = log_.Acknowledge(response);
  if (!timestamp) {
    if (response.has_error() && !is_changing_version_)
      failure_ = AnnotateStatus("a resent sweep was rejected", FromMessage(response.error()));
    return std::nullopt;
  }
  is_changing_version_ = false;
  lag_seconds_ = response.lag_seconds();
  failover_timer_.RecordProgress();
  pool_.ResetBackoff();
  TrackReply reply{.timestamp = *timestamp,
                   .update = FromMessage(response.update()),
                   .lag_seconds = response.lag_seconds(),
                   .model_version = opened_ ? opened_->model_version() : "",
                   .checkpoint = response.checkpoint()};
  if (response.has_error()) reply.update = FromMessage(response.error());
  return reply;
}

void SiteRouter::HandleEnd(Route& route, const absl::Status& status) {
  const absl::MutexLock write_lock(&write_mutex_);
  {
    const absl::MutexLock lock(&mutex_);
    if (&route != route_) return;
    // IDLE is retryable too: a checkpoint outlasts any pause.
    const bool can_wait = opened_ && log_.pending_count() == 0 && IsRetryable(status);
    if (!can_wait && !PrepareToResume(status)) failure_.Update(status);
    if (can_wait || !failure_.ok()) {
      route_ = nullptr;
      return;
    }
  }
  pool_.WaitForBackoff();
  Connect();
}

bool SiteRouter::PrepareToResume(const absl::Status& status) {
  if (!HasReason(status, reason::kUnknownVersion) || !opened_) {
    return IsRetryable(status) &&
           failover_timer_.RecordFailure(FailoverTimer::Clock::now(), options_.failover);
  }
  if (++unknown_version_count_ <= kMaxUnknownVersionRetryCount) return true;
  if (!model_.version.empty() || opened_->model_version().empty()) return false;
  opened_->clear_model_version();
  is_changing_version_ = true;
  return true;
}

absl::Status SiteRouter::Finish() {
  absl::Status status = WaitForReplies(0);
  Disconnect();
  pool_.Close();  // Also waits for a handler call in progress.
  return status;
}

}  // namespace anyview
