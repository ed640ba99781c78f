#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "server/rpc/server_state.h"

// The interface between CallReactor, which implements authentication, quotas, request decoding,
// flow control, the idle timeout and drain for every method, and the methods' own logic.
namespace anyview {

using Clock = std::chrono::steady_clock;

// A call, as its handler sees it. Requests are handled one at a time. Each must be completed by
// exactly one Reply, CompleteWithoutReply or Fail, from any thread; that may destroy the request,
// the handler and the call, so nothing may use them afterwards.
class Call {
 public:
  virtual ServerState& state() const = 0;

  // Requires a method whose access is not kPublic.
  virtual ClientAccount& account() const = 0;

  // Also true after the call's deadline.
  virtual bool IsCancelled() const = 0;

  // Charges the current request and `working_bytes` to the client's memory quota until the request
  // completes. Required before Submit.
  virtual absl::Status ReserveMemory(size_t working_bytes) = 0;

  // Queues `task` for a worker, in the client's queue.
  virtual void Submit(Priority priority, std::function<void()> task) = 0;

  virtual void Reply(const google::protobuf::Message& response) = 0;

  // Requires a bidirectional stream.
  virtual void CompleteWithoutReply() = 0;

  // Ends the call with `error`, after the replies that are already queued.
  virtual void Fail(const absl::Status& error) = 0;

 protected:
  ~Call() = default;
};

// The logic and state of one call. It is destroyed when the call finishes. Its methods are never
// called while a request is in progress, except MakeDrainNotice.
class CallHandler {
 public:
  virtual ~CallHandler() = default;

  // May run on a gRPC thread, so work of more than about 0.5 ms must go through Call::Submit.
  // `request` has the method's request type, and is valid until it is completed.
  virtual void HandleRequest(Call& call, const google::protobuf::Message& request) = 0;

  // Called instead of HandleRequest if the parsed request would not fit in the memory quota.
  // `envelope` has only the request's top-level scalars and short strings.
  virtual void RejectRequest(Call& call, const google::protobuf::Message& /*envelope*/,
                             const absl::Status& error) {
    call.Fail(error);
  }

  // The remaining methods run under the reactor's mutex. They must not block or use the Call.

  // Called about every 100 ms. Returns an unsolicited message to send, or null.
  virtual std::unique_ptr<google::protobuf::Message> OnTick(Clock::time_point /*now*/) {
    return nullptr;
  }

  // Returns the message that asks the client to move to a new stream, or null if there is none.
  virtual std::unique_ptr<google::protobuf::Message> MakeDrainNotice() const { return nullptr; }

  // Whether a stopping server should keep this stream open for up to --drain-seconds.
  virtual bool HasUnfinishedWork() const { return false; }
};

enum class CallType : uint8_t { kUnary, kServerStream, kBidiStream };

enum class Access : uint8_t {
  kPublic,         // Needs no token.
  kAuthenticated,  // Needs a token.
  kMetered,        // Needs a token, and counts against --max-streams.
};

struct RpcMethod {
  CallType type = CallType::kUnary;
  Access access = Access::kMetered;
  const google::protobuf::Message* request_prototype = nullptr;
  size_t max_request_bytes = SIZE_MAX;  // After decompression. --max-message-mib also applies.
  size_t max_queued_replies = 1;        // Reading pauses while this many replies are unsent.
  const MethodMetrics* metrics = nullptr;
  std::function<std::unique_ptr<CallHandler>(Call&)> make_handler;
};

// By path, such as "/anyview.v1.Recognizer/Classify".
using MethodTable = std::map<std::string, RpcMethod>;

// Returns `method` with a stateless handler that passes each request to `function`.
template <typename Request>
RpcMethod BindFunction(void (*function)(Call&, const Request&), RpcMethod method) {
  struct FunctionHandler final : CallHandler {
    explicit FunctionHandler(void (*target)(Call&, const Request&)) : handle(target) {}
    void HandleRequest(Call& call, const google::protobuf::Message& request) override {
      handle(call, static_cast<const Request&>(request));
    }
    void (*handle)(Call&, const Request&);
  };
  method.request_prototype = &Request::default_instance();
  method.make_handler = [function](Call&) { return std::make_unique<FunctionHandler>(function); };
  return method;
}

}  // namespace anyview
