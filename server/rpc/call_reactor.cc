#include "server/rpc/call_reactor.h"

#include <grpcpp/impl/codegen/proto_utils.h>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "core/base/status_macros.h"
#include "server/rpc/request_decoder.h"
#include "wire/grpc_status.h"

namespace anyview {
namespace {

using Seconds = std::chrono::duration<double>;

// Allows for a request in transit, or for the client to read the last replies.
constexpr Seconds kGracePeriod(0.5);
// Larger requests are decoded on a worker, because a few gRPC threads serve all connections.
constexpr size_t kMaxInlineDecodeBytes = 256 << 10;
// Decoding up to this size is not charged, so open sessions can finish at the memory limit. The
// total is bounded by the thread count, because a request is charged before it is queued.
constexpr size_t kMaxUnchargedDecodeBytes = 512 << 10;
// A larger unary reply stays charged until the client has read it.
constexpr size_t kMaxUnchargedReplyBytes = 16 << 10;

absl::StatusOr<grpc::ByteBuffer> SerializeReply(const google::protobuf::Message& message) {
  grpc::ByteBuffer buffer;
  bool is_owned = false;
  if (grpc::SerializationTraits<google::protobuf::Message>::Serialize(message, &buffer, &is_owned)
          .ok())
    return buffer;
  return MakeError(reason::kTooLarge, "the reply exceeds Protobuf's size limit");
}

}  // namespace

CallReactor::CallReactor(ServerState& state, const RpcMethod& method,
                         grpc::CallbackServerContext& context, Admission admission,
                         std::function<void(CallReactor*)> on_done)
    : state_(state),
      method_(method),
      context_(context),
      admission_(std::move(admission)),
      on_done_(std::move(on_done)) {
  if (admission_.caller) memory_.emplace(account().memory);
  handler_ = method_.make_handler(*this);
  const absl::MutexLock lock(&mutex_);
  if (method_.type == CallType::kBidiStream && state_.options.stream_seconds > 0) {
    // The jitter keeps gateways that connected together from reconnecting together.
    Random random(last_activity_time_.time_since_epoch().count());
    const Seconds lifetime(state_.options.stream_seconds * random.SampleUniform(0.8, 1.2));
    drain_time_ = last_activity_time_ + std::chrono::duration_cast<Clock::duration>(lifetime);
  }
  AdvanceState();
}

void CallReactor::Tick(Clock::time_point now, bool is_draining) {
  const absl::MutexLock lock(&mutex_);
  // The status is sent after the replies, so only cancellation ends a call that does not read them.
  if (is_finished_) {
    if (now - last_activity_time_ > Seconds(state_.options.limits.idle_seconds) + kGracePeriod)
      context_.TryCancel();
    return;
  }
  if (!final_status_.ok()) {
    if (is_writing_ && now - abort_time_ > kGracePeriod) context_.TryCancel();
    return;
  }
  if (!has_sent_drain_ && (is_draining || now >= drain_time_)) {
    has_sent_drain_ = true;
    drain_time_ = now;
    EnqueueNotice(handler_->MakeDrainNotice());
  }
  absl::Status status =
      admission_.caller ? state_.tokens.CheckNotRevoked(*admission_.caller) : absl::OkStatus();
  if (status.ok() && input_state_ != InputState::kHandling) {
    if (write_queue_.size() < method_.max_queued_replies) EnqueueNotice(handler_->OnTick(now));
    status = CheckTimeouts(now, is_draining);
  }
  if (!status.ok()) Abort(status, now);
  // A subscription has no pending read that would report the cancellation.
  is_disconnected_ |= is_subscribed_ && IsCancelled();
  AdvanceState();
}

absl::Status CallReactor::CheckTimeouts(Clock::time_point now, bool is_draining) const {
  if (is_subscribed_) return absl::OkStatus();
  const double idle_seconds = state_.options.limits.idle_seconds;
  if (now - last_activity_time_ > Seconds(idle_seconds))
    return MakeError(reason::kIdle, "no request arrived for {} s (--idle-seconds)", idle_seconds);
  if (is_draining && method_.type == CallType::kBidiStream && !handler_->HasUnfinishedWork() &&
      now - drain_time_ > kGracePeriod)
    return MakeError(reason::kStopping, "the server is stopping");
  return absl::OkStatus();
}

void CallReactor::EnqueueNotice(const std::unique_ptr<google::protobuf::Message>& notice) {
  if (!notice) return;
  if (absl::StatusOr<grpc::ByteBuffer> buffer = SerializeReply(*notice); buffer.ok())
    write_queue_.emplace_back().Swap(&*buffer);
}

void CallReactor::Abort(const absl::Status& error, Clock::time_point now) {
  if (!final_status_.ok()) return;
  final_status_ = error;
  abort_time_ = now;
  state_.metrics.CountError(error);
}

void CallReactor::OnReadDone(bool ok) {
  {
    const absl::MutexLock lock(&mutex_);
    if (!ok || is_finished_ || !final_status_.ok()) {
      input_state_ = InputState::kClosed;
      if (!is_finished_ && method_.type != CallType::kBidiStream && !IsCancelled())
        Abort(MakeBadRequestError(*method_.request_prototype->GetDescriptor()), Clock::now());
      AdvanceState();
      return;
    }
    input_state_ = InputState::kHandling;
  }
  arrival_time_ = Clock::now();
  if (const absl::Status status = CheckRequestSize(read_buffer_.Length()); !status.ok()) {
    Fail(status);
  } else if (method_.max_request_bytes <= kMaxInlineDecodeBytes ||
             (read_buffer_.Length() <= kMaxInlineDecodeBytes && !IsCompressed(read_buffer_))) {
    DecodeAndHandleRequest();
  } else {
    // Until it is decoded, the buffer counts against gRPC's own memory quota.
    Submit(Priority::kInteractive, [this] { DecodeAndHandleRequest(); });
  }
}

void CallReactor::DecodeAndHandleRequest() {
  size_t decompressed_bytes = 0;
  const auto check_decompressed_size = [&](size_t bytes) {
    RETURN_IF_ERROR(CheckRequestSize(bytes));
    return ReserveDecodingMemory(bytes);
  };
  const auto measure_request = [&]() -> absl::StatusOr<size_t> {
    if (IsCompressed(read_buffer_)) {
      RETURN_IF_ERROR(Decompress(read_buffer_, check_decompressed_size));
      decompressed_bytes = read_buffer_.Length();
    }
    return EstimateParsedSize(read_buffer_, *method_.request_prototype->GetDescriptor());
  };
  const absl::StatusOr<size_t> parsed_bytes = measure_request();
  if (!parsed_bytes.ok()) {
    Fail(parsed_bytes.status());
    return;
  }
  request_bytes_ = *parsed_bytes;
  request_.reset(method_.request_prototype->New());
  const absl::Status reservation = ReserveDecodingMemory(decompressed_bytes + request_bytes_);
  const absl::Status parse_status = reservation.ok() ? ParseRequest(read_buffer_, *request_)
                                                     : ParseEnvelope(read_buffer_, *request_);
  read_buffer_.Clear();
  if (!parse_status.ok()) {
    Fail(parse_status);
  } else if (!reservation.ok()) {
    handler_->RejectRequest(*this, *request_, reservation);
  } else {
    handler_->HandleRequest(*this, *request_);
  }
}

absl::Status CallReactor::CheckRequestSize(size_t bytes) const {
  const size_t server_limit = state_.options.limits.message_mib << 20;
  const size_t limit = std::min(method_.max_request_bytes, server_limit);
  if (bytes <= limit) return absl::OkStatus();
  return MakeError(reason::kTooLarge, "the uncompressed request exceeds {} bytes ({})", limit,
                   limit == server_limit ? "--max-message-mib" : "the limit of this method");
}

absl::Status CallReactor::ReserveDecodingMemory(size_t bytes) {
  return bytes <= kMaxUnchargedDecodeBytes || !memory_ ? absl::OkStatus() : memory_->Resize(bytes);
}

absl::Status CallReactor::ReserveMemory(size_t working_bytes) {
  return memory_ ? memory_->Resize(request_bytes_ + working_bytes) : absl::OkStatus();
}

void CallReactor::Submit(Priority priority, std::function<void()> task) {
  WorkerPool& pool = priority == Priority::kBulk ? state_.bulk_workers : state_.interactive_workers;
  const bool has_token = admission_.caller && !admission_.caller->token_digest.empty();
  pool.Submit(has_token ? account().name : context_.peer(), std::move(task));
}

void CallReactor::Reply(const google::protobuf::Message& response) {
  CompleteRequest(SerializeReply(response));
}

void CallReactor::CompleteWithoutReply() { CompleteRequest(grpc::ByteBuffer()); }

void CallReactor::Fail(const absl::Status& error) { CompleteRequest(error); }

void CallReactor::CompleteRequest(absl::StatusOr<grpc::ByteBuffer> reply) {
  request_.reset();
  read_buffer_.Clear();
  const size_t reply_bytes = reply.ok() && method_.type == CallType::kUnary ? reply->Length() : 0;
  if (memory_) memory_->ShrinkTo(reply_bytes > kMaxUnchargedReplyBytes ? reply_bytes : 0);
  const Clock::time_point now = Clock::now();
  if (method_.metrics != nullptr) {
    method_.metrics->CountRequest(now - arrival_time_);
    account().metrics.requests->Increment();
  }
  const absl::MutexLock lock(&mutex_);
  if (!reply.ok()) {
    Abort(reply.status(), now);
  } else if (reply->Valid()) {
    write_queue_.emplace_back().Swap(&*reply);
  }
  is_subscribed_ = method_.type == CallType::kServerStream;
  input_state_ = method_.type == CallType::kUnary ? InputState::kClosed : InputState::kPaused;
  last_activity_time_ = now;
  AdvanceState();
}

void CallReactor::OnWriteDone(bool ok) {
  const absl::MutexLock lock(&mutex_);
  is_writing_ = false;
  is_disconnected_ |= !ok;
  write_queue_.pop_front();
  AdvanceState();
}

void CallReactor::OnDone() {
  on_done_(this);
  // Waits for the thread that called Finish, which may still hold the mutex.
  mutex_.Lock();
  mutex_.Unlock();
  delete this;
}

void CallReactor::AdvanceState() {
  if (is_finished_) return;
  if (method_.type != CallType::kUnary && !is_writing_ && !is_disconnected_ &&
      !write_queue_.empty()) {
    is_writing_ = true;
    StartWrite(&write_queue_.front());
  }
  if (is_disconnected_ || !final_status_.ok() || input_state_ == InputState::kClosed) {
    if (input_state_ != InputState::kHandling && !is_writing_) FinishCall();
  } else if (input_state_ == InputState::kPaused && !is_subscribed_ &&
             write_queue_.size() < method_.max_queued_replies) {
    input_state_ = InputState::kReading;
    StartRead(&read_buffer_);
  }
}

void CallReactor::FinishCall() {
  is_finished_ = true;
  // Released before the status is sent, so that the client's next call can use the quota.
  handler_.reset();
  admission_.call_slot.reset();
  if (method_.type == CallType::kUnary && final_status_.ok() && !write_queue_.empty()) {
    StartWriteAndFinish(&write_queue_.front(), {}, grpc::Status::OK);
  } else {
    Finish(ToGrpc(final_status_));  // Also completes a pending read.
  }
}

}  // namespace anyview
