#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>
#include <grpcpp/generic/async_generic_service.h>

#include <deque>
#include <optional>

#include "server/rpc/call_handler.h"

namespace anyview {

// The identity and the call slot of an accepted call. Both are empty for a public method.
struct Admission {
  std::optional<Caller> caller;
  std::optional<ResourceQuota::Lease> call_slot;
};

// The state machine of one accepted call of any method. It handles one request at a time, which
// keeps replies in order. It deletes itself when gRPC is done with the call.
class CallReactor final : public grpc::ServerGenericBidiReactor, public Call {
 public:
  // `on_done` is called, with no lock held, before the reactor is deleted.
  CallReactor(ServerState& state, const RpcMethod& method, grpc::CallbackServerContext& context,
              Admission admission, std::function<void(CallReactor*)> on_done);

  // Enforces token revocation and timeouts, and sends the drain notice when it is due.
  void Tick(Clock::time_point now, bool is_draining) ABSL_LOCKS_EXCLUDED(mutex_);

  void OnReadDone(bool ok) override ABSL_LOCKS_EXCLUDED(mutex_);
  void OnWriteDone(bool ok) override ABSL_LOCKS_EXCLUDED(mutex_);
  void OnDone() override ABSL_LOCKS_EXCLUDED(mutex_);

  ServerState& state() const override { return state_; }
  ClientAccount& account() const override { return *admission_.caller->account; }
  bool IsCancelled() const override { return context_.IsCancelled(); }
  absl::Status ReserveMemory(size_t working_bytes) override;
  void Submit(Priority priority, std::function<void()> task) override;
  void Reply(const google::protobuf::Message& response) override ABSL_LOCKS_EXCLUDED(mutex_);
  void CompleteWithoutReply() override ABSL_LOCKS_EXCLUDED(mutex_);
  void Fail(const absl::Status& error) override ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  enum class InputState : uint8_t { kPaused, kReading, kHandling, kClosed };

  // Decodes read_buffer_ within the limits, and passes the request to the handler.
  void DecodeAndHandleRequest() ABSL_LOCKS_EXCLUDED(mutex_);
  absl::Status CheckRequestSize(size_t bytes) const;
  absl::Status ReserveDecodingMemory(size_t bytes);
  // A buffer that is not Valid() sends nothing.
  void CompleteRequest(absl::StatusOr<grpc::ByteBuffer> reply) ABSL_LOCKS_EXCLUDED(mutex_);

  // Returns the error that ends a call with no request in progress, if a timeout has expired.
  absl::Status CheckTimeouts(Clock::time_point now, bool is_draining) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void EnqueueNotice(const std::unique_ptr<google::protobuf::Message>& notice)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // Records the call's final status, unless it already has one.
  void Abort(const absl::Status& error, Clock::time_point now)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // Starts each operation that the state allows: a write, a read, or finishing the call.
  void AdvanceState() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void FinishCall() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  ServerState& state_;
  const RpcMethod& method_;
  grpc::CallbackServerContext& context_;
  Admission admission_;
  const std::function<void(CallReactor*)> on_done_;

  // The request in progress owns these while input_state_ is kHandling; otherwise mutex_ guards
  // them.
  std::unique_ptr<CallHandler> handler_;
  grpc::ByteBuffer read_buffer_;
  std::unique_ptr<google::protobuf::Message> request_;
  size_t request_bytes_ = 0;
  std::optional<ResourceQuota::Lease> memory_;  // Empty for a public method.
  Clock::time_point arrival_time_;

  absl::Mutex mutex_;
  std::deque<grpc::ByteBuffer> write_queue_ ABSL_GUARDED_BY(mutex_);
  InputState input_state_ ABSL_GUARDED_BY(mutex_) = InputState::kPaused;
  Clock::time_point last_activity_time_ ABSL_GUARDED_BY(mutex_) = Clock::now();
  Clock::time_point drain_time_ ABSL_GUARDED_BY(mutex_) = Clock::time_point::max();
  Clock::time_point abort_time_ ABSL_GUARDED_BY(mutex_);
  absl::Status final_status_ ABSL_GUARDED_BY(mutex_);
  bool has_sent_drain_ ABSL_GUARDED_BY(mutex_) = false;
  bool is_subscribed_ ABSL_GUARDED_BY(mutex_) = false;  // A server stream, after its request.
  bool is_writing_ ABSL_GUARDED_BY(mutex_) = false;
  bool is_disconnected_ ABSL_GUARDED_BY(mutex_) = false;
  bool is_finished_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace anyview
