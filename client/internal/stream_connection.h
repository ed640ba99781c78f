#pragma once

#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>
#include <grpcpp/support/sync_stream.h>

#include <functional>
#include <memory>
#include <thread>
#include <utility>

#include "client/internal/channel.h"

namespace anyview {

// One bidirectional streaming call on its own channel, and the thread that reads its replies.
template <typename Request, typename Response>
class StreamConnection {
 public:
  using Call = grpc::ClientReaderWriter<Request, Response>;
  using StartCall = std::unique_ptr<Call> (*)(const Channel&, grpc::ClientContext&);

  // Both callbacks run on the reader thread. `on_end` runs once, last, and never with OK.
  struct Listener {
    std::function<void(Response&)> on_reply;
    std::function<void(const absl::Status&)> on_end;
  };

  // Blocks until the channel has connected or failed. A failure is reported through `on_end`.
  StreamConnection(Channel channel, StartCall start_call, absl::Time deadline, Listener listener)
      : channel_(std::move(channel)), listener_(std::move(listener)) {
    channel_.AddAuthorization(context_);
    context_.set_deadline(absl::ToChronoTime(deadline));
    call_ = start_call(channel_, context_);
    reader_ = std::thread([this] { ReadReplies(); });
  }
  StreamConnection(const StreamConnection&) = delete;
  StreamConnection& operator=(const StreamConnection&) = delete;
  ~StreamConnection() {
    Cancel();
    Join();
  }

  // Blocks under flow control. Call it from one thread at a time. A failure is reported through
  // `on_end`.
  void Write(const Request& request) ABSL_LOCKS_EXCLUDED(mutex_) {
    {
      const absl::MutexLock lock(&mutex_);
      if (is_closed_) return;
      is_write_idle_ = false;
    }
    call_->Write(request);
    const absl::MutexLock lock(&mutex_);
    is_write_idle_ = true;
    if (is_closed_) call_->WritesDone();
  }

  // Half-closes the call after any write in progress. It does not wait for that write, which may
  // itself be waiting for the reader thread.
  void CloseWrites() ABSL_LOCKS_EXCLUDED(mutex_) {
    const absl::MutexLock lock(&mutex_);
    if (!std::exchange(is_closed_, true) && is_write_idle_) call_->WritesDone();
  }

  void Cancel() { context_.TryCancel(); }

  // Waits until `on_end` has returned.
  void Join() {
    if (reader_.joinable()) reader_.join();
  }

  const Channel& channel() const { return channel_; }

 private:
  void ReadReplies() {
    Response reply;
    while (call_->Read(&reply)) listener_.on_reply(reply);
    CloseWrites();
    {
      const absl::MutexLock lock(&mutex_);
      mutex_.Await(absl::Condition(&is_write_idle_));
    }
    listener_.on_end(channel_.ConvertStatus(call_->Finish()));
  }

  Channel channel_;
  Listener listener_;
  grpc::ClientContext context_;
  std::unique_ptr<Call> call_;
  absl::Mutex mutex_;
  bool is_write_idle_ ABSL_GUARDED_BY(mutex_) = true;
  bool is_closed_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread reader_;
};

}  // namespace anyview
