#include "core/base/status_macros.h"
#include "server/rpc/lag_estimator.h"
#include "server/rpc/methods.h"
#include "server/rpc/request_cost.h"
#include "server/rpc/tracked_site.h"
#include "wire/track_conversions.h"

namespace anyview {
namespace {

// The memory of a restored tracker as a multiple of its checkpoint.
constexpr size_t kCheckpointMemoryFactor = 4;

double GetMonotonicSeconds() {
  return std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
}

// A sweep's first error is its reply, and its later chunks are ignored. An exhausted quota ends the
// stream instead, so that the client resumes on another replica and loses no sweep.
class TrackHandler final : public CallHandler {
 public:
  void HandleRequest(Call& call, const google::protobuf::Message& message) override {
    const auto& request = static_cast<const v1::TrackRequest&>(message);
    if (request.has_setup() == (site_ != nullptr)) {
      call.Fail(MakeError(reason::kBadRequest, "the first request, and no other, must have setup"));
    } else if (request.has_setup()) {
      OpenSite(call, request.setup());
    } else {
      HandleChunk(call, request);
    }
  }

  void RejectRequest(Call& call, const google::protobuf::Message& envelope,
                     const absl::Status& error) override {
    if (!site_) {
      call.Fail(error);
      return;
    }
    const auto& request = static_cast<const v1::TrackRequest&>(envelope);
    BeginRequest(call, request);
    sweep_status_.Update(error);
    CompleteRequest(call, request, {});
  }

  std::unique_ptr<google::protobuf::Message> MakeDrainNotice() const override {
    auto notice = std::make_unique<v1::TrackResponse>();
    notice->mutable_drain();
    return notice;
  }

  bool HasUnfinishedWork() const override { return site_ && site_->chunk_bytes() > 0; }

 private:
  void OpenSite(Call& call, const v1::TrackSetup& setup) {
    lag_estimator_ = LagEstimator(setup.lag_seconds());
    // Tracker::Create rejects a longer checkpoint without decoding it.
    const size_t checkpoint_bytes = std::min(setup.checkpoint().size(), kMaxCheckpointBytes);
    if (const absl::Status status = call.ReserveMemory(kCheckpointMemoryFactor * checkpoint_bytes);
        !status.ok()) {
      call.Fail(status);
      return;
    }
    call.Submit(Priority::kBulk, [this, &call, &setup] {
      auto site = TrackedSite::Open(call.state(), call.account(), setup);
      if (!site.ok()) {
        call.Fail(site.status());
        return;
      }
      site_ = *std::move(site);
      v1::TrackResponse reply;
      *reply.mutable_opened() = site_->Describe();
      call.Reply(reply);
    });
  }

  void HandleChunk(Call& call, const v1::TrackRequest& request) {
    BeginRequest(call, request);
    if (sweep_status_.ok()) sweep_status_ = AdmitChunk(call, request);
    const size_t point_count = GetPointCount(request.points());
    if (!sweep_status_.ok()) {
      CompleteRequest(call, request, {});
    } else if (!request.end_sweep() && point_count <= kMaxInlinePointCount) {
      ProcessChunk(call, request);
    } else {
      call.Submit(request.end_sweep() ? Priority::kBulk : SelectPriority(point_count),
                  [this, &call, &request] { ProcessChunk(call, request); });
    }
  }

  void BeginRequest(const Call& call, const v1::TrackRequest& request) {
    request_start_ = GetMonotonicSeconds();
    if (!request.end_sweep()) return;
    lag_seconds_ = lag_estimator_.RecordArrival(request_start_, request.timestamp());
    if (!request.lossless()) call.state().metrics.track_lag().Observe(lag_seconds_);
  }

  absl::Status AdmitChunk(Call& call, const v1::TrackRequest& request) const {
    if (request.has_points()) RETURN_IF_ERROR(site_->CheckLimits(request.points()));
    if (!request.end_sweep()) return call.ReserveMemory(0);
    const double max_lag_seconds = call.state().options.limits.lag_seconds;
    if (!request.lossless() && lag_seconds_ > max_lag_seconds) {
      return MakeError(reason::kOverloaded,
                       "the sweep was skipped: the stream is {:.2f} s behind its timestamps, and "
                       "the limit is {} s (--max-lag-seconds)",
                       lag_seconds_, max_lag_seconds);
    }
    // The site charges for the decoded chunks themselves.
    return call.ReserveMemory((kSweepMemoryFactor - 1) *
                              (site_->chunk_bytes() + EstimateCloudBytes(request.points())));
  }

  void ProcessChunk(Call& call, const v1::TrackRequest& request) {
    v1::TrackResponse reply;
    if (call.IsCancelled()) sweep_status_ = MakeCancelledError();
    if (sweep_status_.ok() && request.has_points())
      sweep_status_ = site_->AddChunk(request.points());
    if (sweep_status_.ok() && request.end_sweep())
      sweep_status_ = site_->TrackSweep(request, [&] { return call.IsCancelled(); }, reply);
    CompleteRequest(call, request, std::move(reply));
  }

  void CompleteRequest(Call& call, const v1::TrackRequest& request, v1::TrackResponse reply) {
    lag_estimator_.AddBusyTime(GetMonotonicSeconds() - request_start_);
    if (request.end_sweep() || !sweep_status_.ok()) site_->DiscardChunks();
    const bool is_skipped = HasReason(sweep_status_, reason::kOverloaded);
    if ((IsRetryable(sweep_status_) && !is_skipped) || absl::IsCancelled(sweep_status_)) {
      call.Fail(sweep_status_);
      return;
    }
    if (!request.end_sweep()) {
      call.CompleteWithoutReply();
      return;
    }
    if (const absl::Status error = std::exchange(sweep_status_, absl::OkStatus()); !error.ok()) {
      if (!is_skipped) lag_estimator_.DiscardBusyTime();
      call.state().metrics.CountError(error);
      ToMessage(error, *reply.mutable_error());
    }
    reply.set_lag_seconds(lag_seconds_);
    if (const absl::Status status = site_->UpdateMemoryLease(reply.ByteSizeLong()); !status.ok()) {
      call.Fail(status);
    } else {
      call.Reply(reply);
    }
  }

  std::unique_ptr<TrackedSite> site_;
  absl::Status sweep_status_;
  LagEstimator lag_estimator_;
  double lag_seconds_ = 0;
  double request_start_ = 0;
};

}  // namespace

void AddTrackMethod(const Metrics& metrics, MethodTable& methods) {
  methods["/anyview.v1.Recognizer/Track"] = {
      .type = CallType::kBidiStream,
      .request_prototype = &v1::TrackRequest::default_instance(),
      .metrics = &metrics.track(),
      .make_handler = [](Call&) { return std::make_unique<TrackHandler>(); }};
}

}  // namespace anyview
