#include "client/cli/load_driver.h"

#include <grpcpp/generic/generic_stub.h>

#include <chrono>
#include <deque>
#include <functional>
#include <list>

#include "anyview/v1/recognizer.grpc.pb.h"
#include "client/internal/channel.h"
#include "core/base/errors.h"
#include "wire/conversions.h"

namespace anyview::cli {
namespace {

using Clock = std::chrono::steady_clock;
using google::protobuf::Message;
using Callback = std::function<void(bool ok)>;

constexpr std::chrono::seconds kDriverTimeout(10);  // For connecting, and for the last replies.
constexpr double kDefaultSweepRate = 10;  // Spaces the timestamps without --rate, in hertz.

Clock::duration ToDuration(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

// A chunk, with --batch a whole call, or with --track a sweep. Built in advance, outside the
// measured phase.
struct Request {
  v1::RecognizeRequest chunk;
  v1::ClassifyRequest batch;
  v1::TrackRequest sweep;
  size_t points = 0;
  size_t bytes = 0;
};

std::vector<Request> MakeBatchRequests(const LoadArguments& arguments,
                                       std::span<const PointCloud> objects) {
  std::vector<Request> requests((objects.size() + arguments.batch - 1) / arguments.batch);
  size_t next = 0;
  for (Request& request : requests) {
    request.batch.set_model(arguments.model.name);
    request.batch.set_model_version(arguments.model.version);
    for (size_t i = 0; i < arguments.batch; ++i) {
      const PointCloud& object = objects[next++ % objects.size()];
      ToMessage(object, *request.batch.add_objects());
      request.points += object.size();
    }
    request.bytes = request.batch.ByteSizeLong();
  }
  return requests;
}

std::vector<Request> MakeChunkRequests(const LoadArguments& arguments,
                                       std::span<const PointCloud> objects) {
  std::vector<Request> requests;
  for (const PointCloud& object : objects) {
    for (size_t first = 0; first < object.size(); first += arguments.chunk) {
      Request& request = requests.emplace_back();
      v1::RecognizeRequest& chunk = request.chunk;
      chunk.set_session_id("load");
      chunk.set_sequence(first / arguments.chunk);
      if (first == 0) {
        chunk.set_model(arguments.model.name);
        chunk.set_model_version(arguments.model.version);
      }
      ToMessage(SliceRows(object, first, arguments.chunk), *chunk.mutable_points());
      const bool is_last = first + arguments.chunk >= object.size();
      chunk.set_last(is_last && arguments.verdicts != VerdictFrequency::kNone);
      chunk.set_skip_verdict(arguments.verdicts != VerdictFrequency::kEvery);
      request.points = GetPointCount(chunk.points());
      request.bytes = chunk.ByteSizeLong();
    }
  }
  return requests;
}

// The sweeps, and then the inner ones in reverse, so that no object jumps when the cycle repeats.
std::vector<Request> MakeSweepRequests(const LoadArguments& arguments,
                                       std::span<const PointCloud> sweeps) {
  std::vector<Request> requests(std::max<size_t>(1, 2 * sweeps.size() - 2));
  for (size_t i = 0; i < requests.size(); ++i) {
    const PointCloud& cloud = sweeps[i < sweeps.size() ? i : requests.size() - i];
    Request& request = requests[i];
    ToMessage(cloud, *request.sweep.mutable_points(), true,
              arguments.compact ? PointEncoding::kCompact : PointEncoding::kExact);
    request.sweep.set_end_sweep(true);
    request.sweep.set_lossless(arguments.rate == 0);
    request.points = cloud.size();
    request.bytes = request.sweep.ByteSizeLong();
  }
  return requests;
}

std::vector<Request> MakeRequests(const LoadArguments& arguments,
                                  std::span<const PointCloud> clouds) {
  if (arguments.track) return MakeSweepRequests(arguments, clouds);
  return (arguments.batch > 0 ? MakeBatchRequests : MakeChunkRequests)(arguments, clouds);
}

struct DriverState {
  const LoadArguments& arguments;
  std::vector<Request> requests;
  grpc::CompletionQueue queue;
  Clock::time_point measurement_start = Clock::time_point::max();
  Clock::time_point end = Clock::time_point::max();
  Clock::time_point last_reply;
  size_t pending_count = 0;  // Unanswered requests, and streams that are still opening.
  absl::Status failure;
  LoadResult result;
};

// One connection, with one stream or a sequence of unary calls.
class Gateway {
 public:
  Gateway(DriverState& state, Channel channel, size_t first_request)
      : state_(state),
        channel_(std::move(channel)),
        stub_(v1::Recognizer::NewStub(channel_.grpc)),
        next_request_index_(first_request) {
    while (state_.requests[next_request_index_].chunk.sequence() != 0) --next_request_index_;
    if (state_.arguments.batch > 0) return;
    channel_.AddAuthorization(context_);
    ++state_.pending_count;
    stream_ = grpc::TemplatedGenericStub<Message, Message>(channel_.grpc)
                  .PrepareCall(&context_,
                               state_.arguments.track ? "/anyview.v1.Recognizer/Track"
                                                      : "/anyview.v1.Recognizer/Recognize",
                               &state_.queue);
    stream_->StartCall(&on_open_);
  }

  void Enqueue(Clock::time_point scheduled_time) {
    ++state_.pending_count;
    Request& request = state_.requests[next_request_index_++ % state_.requests.size()];
    if (stream_) {
      in_flight_.push_back({scheduled_time, &request});
      WriteNext();
      return;
    }
    const auto call = calls_.emplace(calls_.end());
    channel_.AddAuthorization(call->context);
    call->done = [this, call, scheduled_time, &request](bool) {
      for (const v1::ClassifyResult& result : call->response.results())
        CountOutcome(scheduled_time, result.error().reason(), result.has_verdict() ? 1 : 0);
      if (!call->status.ok()) CountOutcome(scheduled_time, GetErrorName(call->status), 0);
      RecordReply({scheduled_time, &request});
      calls_.erase(call);
    };
    stub_->AsyncClassify(&call->context, request.batch, &state_.queue)
        ->Finish(&call->response, &call->status, &call->done);
  }

  void Cancel() {
    context_.TryCancel();
    for (Call& call : calls_) call.context.TryCancel();
  }

 private:
  struct InFlightRequest {
    Clock::time_point scheduled_time;
    Request* request;
  };
  struct Call {
    grpc::ClientContext context;
    v1::ClassifyResponse response;
    grpc::Status status;
    Callback done;
  };

  std::string GetErrorName(const grpc::Status& status) const {
    const absl::Status converted = channel_.ConvertStatus(status);
    return GetReason(converted).empty() ? absl::StatusCodeToString(converted.code())
                                        : GetReason(converted);
  }

  void HandleOpen() {
    if (state_.arguments.track) {
      v1::TrackRequest opening;
      opening.mutable_setup()->set_model(state_.arguments.model.name);
      opening.mutable_setup()->set_model_version(state_.arguments.model.version);
      writing_ = true;
      stream_->Write(opening, &on_write_);
    } else {
      --state_.pending_count;
    }
    ReadNext();
  }

  // Write serializes its argument at once, so the gateways can share the requests.
  void WriteNext() {
    if (writing_ || written_count_ == in_flight_.size()) return;
    writing_ = true;
    const LoadArguments& arguments = state_.arguments;
    Request& request = *in_flight_[written_count_++].request;
    if (arguments.track) {
      request.sweep.set_timestamp(static_cast<double>(sequence_++) /
                                  (arguments.rate > 0 ? arguments.rate : kDefaultSweepRate));
      stream_->Write(request.sweep, &on_write_);
      return;
    }
    // Without final verdicts, a single session lasts for the whole run.
    if (arguments.verdicts == VerdictFrequency::kNone) request.chunk.set_sequence(sequence_++);
    stream_->Write(request.chunk, &on_write_);
  }

  void ReadNext() {
    stream_->Read(state_.arguments.track ? static_cast<Message*>(&track_reply_) : &reply_,
                  &on_read_);
  }

  void HandleRead(bool ok) {
    if (!ok) {
      stream_->Finish(&status_, &on_finish_);
      return;
    }
    if (track_reply_.has_opened()) {
      --state_.pending_count;
    } else if (!reply_.has_drain() && !track_reply_.has_drain() && written_count_ > 0) {
      const InFlightRequest in_flight = in_flight_.front();
      in_flight_.pop_front();
      --written_count_;
      if (state_.arguments.track) {
        CountOutcome(in_flight.scheduled_time, track_reply_.error().reason(),
                     track_reply_.update().tracks_size());
      } else {
        CountOutcome(in_flight.scheduled_time, reply_.error().reason(),
                     reply_.verdict().final() ? 1 : 0);
      }
      RecordReply(in_flight);
    }
    ReadNext();
  }

  void CountOutcome(Clock::time_point scheduled_time, const std::string& error, int object_count) {
    if (scheduled_time < state_.measurement_start) return;
    if (!error.empty()) ++state_.result.errors[error];
    state_.result.objects += object_count;
    state_.result.sweeps += track_reply_.has_update() ? 1 : 0;
  }

  void RecordReply(const InFlightRequest& in_flight) {
    const Clock::time_point now = state_.last_reply = Clock::now();
    --state_.pending_count;
    if (in_flight.scheduled_time >= state_.measurement_start) {
      state_.result.latencies.push_back(
          std::chrono::duration<float>(now - in_flight.scheduled_time).count());
      state_.result.points += in_flight.request->points;
      state_.result.bytes += in_flight.request->bytes;
    }
    if (state_.arguments.rate == 0 && now < state_.end) Enqueue(now);
  }

  DriverState& state_;
  Channel channel_;
  std::unique_ptr<v1::Recognizer::Stub> stub_;
  size_t next_request_index_;
  std::list<Call> calls_;

  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<Message, Message>> stream_;
  std::deque<InFlightRequest> in_flight_;
  size_t written_count_ = 0;  // The written prefix of in_flight_.
  uint64_t sequence_ = 0;
  bool writing_ = false;
  v1::RecognizeResponse reply_;
  v1::TrackResponse track_reply_;
  grpc::Status status_;
  Callback on_open_ = [this](bool) { HandleOpen(); };
  Callback on_write_ = [this](bool ok) {
    writing_ = !ok;
    WriteNext();
  };
  Callback on_read_ = [this](bool ok) { HandleRead(ok); };
  Callback on_finish_ = [this](bool) { state_.failure.Update(channel_.ConvertStatus(status_)); };
};

// Handles one event, if it arrives before `deadline`.
void PollQueue(grpc::CompletionQueue& queue, Clock::time_point deadline) {
  // gRPC's timers are up to 2 ms late, so the last 3 ms are polled.
  const Clock::duration wait = deadline - Clock::now() - std::chrono::milliseconds(3);
  void* event = nullptr;
  bool ok = false;
  const gpr_timespec poll_deadline =
      wait.count() <= 0 ? gpr_inf_past(GPR_CLOCK_MONOTONIC)
                        : gpr_time_from_nanos(std::chrono::nanoseconds(wait).count(), GPR_TIMESPAN);
  if (queue.AsyncNext(&event, &ok, poll_deadline) == grpc::CompletionQueue::GOT_EVENT)
    Callback (*static_cast<Callback*>(event))(ok);  // A copy: the callback may destroy itself.
}

void RunPhases(DriverState& state, std::deque<Gateway>& gateways) {
  const LoadArguments& arguments = state.arguments;
  const auto await_replies = [&](Clock::time_point deadline) {
    while (state.pending_count > 0 && state.failure.ok() && Clock::now() < deadline)
      PollQueue(state.queue, deadline);
  };
  await_replies(Clock::now() + kDriverTimeout);
  if (state.pending_count > 0)
    state.failure.Update(absl::DeadlineExceededError(
        fmt::format("{} streams did not open within 10 s", state.pending_count)));
  if (!state.failure.ok()) return;

  const Clock::time_point start = Clock::now();
  state.measurement_start = start + ToDuration(arguments.warm_up);
  state.end = state.measurement_start + ToDuration(arguments.seconds);
  if (arguments.rate == 0) {
    for (size_t i = 0; i < arguments.window * gateways.size(); ++i)
      gateways[i % gateways.size()].Enqueue(start);
  } else {
    const double interval = 1 / (arguments.rate * static_cast<double>(gateways.size()));
    for (size_t i = 0; state.failure.ok(); ++i) {
      const Clock::time_point scheduled_time =
          start + ToDuration(static_cast<double>(i) * interval);
      if (scheduled_time >= state.end) break;
      do {
        PollQueue(state.queue, scheduled_time);
      } while (Clock::now() < scheduled_time);
      gateways[i % gateways.size()].Enqueue(scheduled_time);
    }
  }
  await_replies(state.end + kDriverTimeout);
  state.result.unanswered = state.pending_count;
  state.result.seconds =
      std::chrono::duration<double>(std::max(state.last_reply, state.end) - state.measurement_start)
          .count();
}

}  // namespace

absl::StatusOr<LoadResult> DriveLoad(const LoadArguments& arguments,
                                     std::span<const PointCloud> clouds) {
  DriverState state{arguments, MakeRequests(arguments, clouds)};
  std::deque<Gateway> gateways;
  for (size_t i = 0; i < arguments.gateways && state.failure.ok(); ++i) {
    absl::StatusOr<Channel> channel =
        Channel::Open(arguments.server.address, arguments.server.credentials);
    state.failure.Update(channel.status());
    if (channel.ok())
      gateways.emplace_back(state, *std::move(channel),
                            i * state.requests.size() / arguments.gateways);
  }
  RunPhases(state, gateways);
  for (Gateway& gateway : gateways) gateway.Cancel();
  state.queue.Shutdown();
  void* event = nullptr;
  for (bool ok = false; state.queue.Next(&event, &ok);) continue;
  if (!state.failure.ok()) return state.failure;
  return std::move(state.result);
}

}  // namespace anyview::cli
