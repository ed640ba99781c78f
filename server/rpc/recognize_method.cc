#include "server/rpc/methods.h"
#include "server/rpc/request_cost.h"
#include "server/rpc/session_table.h"

namespace anyview {
namespace {

class RecognizeHandler final : public CallHandler {
 public:
  explicit RecognizeHandler(Call& call)
      : open_streams_(call.state().metrics.open_streams()),
        sessions_(call.state(), call.account()) {
    open_streams_.Increment();
  }
  ~RecognizeHandler() override { open_streams_.Decrement(); }

  void HandleRequest(Call& call, const google::protobuf::Message& request) override {
    const auto& chunk = static_cast<const v1::RecognizeRequest&>(request);
    sessions_.ExpireIdleSessions(Clock::now());
    if (sessions_.CanHandleInline(chunk)) {
      call.Reply(sessions_.HandleChunk(chunk));
    } else if (const absl::Status status = call.ReserveMemory(EstimateCloudBytes(chunk.points()));
               !status.ok()) {
      RejectRequest(call, chunk, status);
    } else {
      call.Submit(SelectPriority(GetPointCount(chunk.points())), [this, &call, &chunk] {
        call.Reply(call.IsCancelled() ? sessions_.RejectChunk(chunk, MakeCancelledError())
                                      : sessions_.HandleChunk(chunk));
      });
    }
  }

  // Ends the chunk's session only. The stream and its other sessions continue.
  void RejectRequest(Call& call, const google::protobuf::Message& envelope,
                     const absl::Status& error) override {
    call.Reply(sessions_.RejectChunk(static_cast<const v1::RecognizeRequest&>(envelope), error));
  }

  std::unique_ptr<google::protobuf::Message> OnTick(Clock::time_point now) override {
    sessions_.ExpireIdleSessions(now);
    return nullptr;
  }

  std::unique_ptr<google::protobuf::Message> MakeDrainNotice() const override {
    auto notice = std::make_unique<v1::RecognizeResponse>();
    notice->mutable_drain();
    return notice;
  }

  bool HasUnfinishedWork() const override { return !sessions_.empty(); }

 private:
  prometheus::Gauge& open_streams_;
  SessionTable sessions_;
};

}  // namespace

void AddRecognizeMethod(const Metrics& metrics, MethodTable& methods) {
  methods["/anyview.v1.Recognizer/Recognize"] = {
      .type = CallType::kBidiStream,
      .request_prototype = &v1::RecognizeRequest::default_instance(),
      .max_queued_replies = 32,
      .metrics = &metrics.recognize(),
      .make_handler = [](Call& call) { return std::make_unique<RecognizeHandler>(call); }};
}

}  // namespace anyview
