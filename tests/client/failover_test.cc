#include "client/internal/failover.h"

#include <absl/synchronization/notification.h>
#include <gmock/gmock.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <atomic>
#include <set>

#include "anyview/v1/recognizer.grpc.pb.h"
#include "client/client.h"
#include "client/internal/target.h"
#include "client/recognition_stream.h"
#include "core/base/errors.h"

namespace anyview {
namespace {

using namespace std::chrono_literals;

constexpr FailoverTimer::Clock::time_point kStartTime;

TEST(FailoverTimerTest, ExpiresWithoutProgress) {
  FailoverTimer timer;
  EXPECT_TRUE(timer.RecordFailure(kStartTime, 20s));
  EXPECT_TRUE(timer.RecordFailure(kStartTime + 19s, 20s));
  EXPECT_FALSE(timer.RecordFailure(kStartTime + 20s, 20s));
}

TEST(FailoverTimerTest, RestartsAfterProgress) {
  FailoverTimer timer;
  EXPECT_TRUE(timer.RecordFailure(kStartTime, 20s));
  timer.RecordProgress();
  EXPECT_TRUE(timer.RecordFailure(kStartTime + 60s, 20s));
  EXPECT_FALSE(timer.RecordFailure(kStartTime + 80s, 20s));
}

TEST(FailoverTimerTest, RestartsForIdleSessionOnlyAfterStableConnection) {
  FailoverTimer timer;
  EXPECT_TRUE(timer.RecordFailure(kStartTime, 20s));
  timer.RecordReplayComplete(kStartTime + 1s);
  EXPECT_TRUE(timer.RecordFailure(kStartTime + 60s, 20s));
  timer.RecordReplayComplete(kStartTime + 80s);
  EXPECT_FALSE(timer.RecordFailure(kStartTime + 80s + 10ms, 20s));
}

TEST(BackoffTest, DoublesUpToOneSecondUntilReset) {
  Backoff backoff;
  for (const int max_delay_ms : {10, 20, 40, 80, 160, 320, 640, 1000, 1000, 1000}) {
    const absl::Duration delay = backoff.GetNextDelay();
    EXPECT_LE(delay, absl::Milliseconds(max_delay_ms));
    EXPECT_GE(delay, absl::Milliseconds(max_delay_ms / 2));
  }
  backoff.Reset();
  EXPECT_LE(backoff.GetNextDelay(), absl::Milliseconds(10));
}

TEST(TargetTest, ShufflesAddressListAndKeepsSingleAddress) {
  std::set<std::string> uris;
  for (int i = 0; i < 64; ++i) uris.insert(SelectTarget("ipv4:127.0.0.1:1,127.0.0.2:2").uri);
  EXPECT_THAT(
      uris, ::testing::ElementsAre("ipv4:127.0.0.1:1,127.0.0.2:2", "ipv4:127.0.0.2:2,127.0.0.1:1"));
  for (const std::string address : {"127.0.0.1:1", "[::1]:1", "localhost:1", "unix:/run/socket"})
    EXPECT_EQ(SelectTarget(address).uri, address);
}

// Replies `pending` to the first `reply_count` chunks of each stream. It then resets the stream,
// or reads on without replying.
class FaultyServer : public v1::Recognizer::Service {
 public:
  enum class Fault : uint8_t { kReset, kStall };

  FaultyServer(Fault fault, int reply_count) : fault_(fault), reply_count_(reply_count) {
    server_ = grpc::ServerBuilder()
                  .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port_)
                  .RegisterService(this)
                  .BuildAndStart();
  }

  grpc::Status Recognize(
      grpc::ServerContext* /*context*/,
      grpc::ServerReaderWriter<v1::RecognizeResponse, v1::RecognizeRequest>* stream) override {
    // Ends a client that would otherwise loop for ever.
    if (++stream_count_ > 100) return {grpc::StatusCode::ABORTED, "over 100 streams"};
    v1::RecognizeRequest chunk;
    for (int i = 0; i < reply_count_ && stream->Read(&chunk); ++i) {
      v1::RecognizeResponse reply;
      reply.set_session_id(chunk.session_id());
      reply.set_sequence(chunk.sequence());
      reply.mutable_pending();
      stream->Write(reply);
    }
    while (fault_ == Fault::kStall && stream->Read(&chunk)) continue;
    return {grpc::StatusCode::UNAVAILABLE, "reset"};
  }

  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  int stream_count() const { return stream_count_; }

 private:
  const Fault fault_;
  const int reply_count_;
  int port_ = 0;
  std::atomic<int> stream_count_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

TEST(StreamFailoverTest, GivesUpOnServerThatAlwaysResetsAfterFirstChunk) {
  // With one chunk, every connection acknowledges the entire session before it fails.
  for (const int chunk_count : {2, 1}) {
    const FaultyServer server(FaultyServer::Fault::kReset, 1);
    absl::Status status;
    absl::Notification has_ended;
    RecognitionStream stream(server.address(), {},
                             [&](const std::string&, const absl::StatusOr<Verdict>& verdict) {
                               status = verdict.status();
                               has_ended.Notify();
                             },
                             {.failover = 300ms});
    for (int i = 0; i < chunk_count; ++i) stream.Send("a", {.points = {{1, 2, 3}}});
    has_ended.WaitForNotification();
    EXPECT_EQ(GetReason(status), "CONNECTION_LOST") << status;
    // Six delays take at least 315 ms. The first connection's progress can restart them once.
    EXPECT_GE(server.stream_count(), 2);
    EXPECT_LE(server.stream_count(), 9);
  }
}

TEST(StreamFailoverTest, ClassifyAppliesTimeoutToStreamedObject) {
  const std::vector<PointCloud> objects = {{.points = std::vector((1 << 20) + 1, Vec3{1, 2, 3})}};
  for (const auto fault : {FaultyServer::Fault::kStall, FaultyServer::Fault::kReset}) {
    const FaultyServer server(fault, 1);
    const auto results = Client(server.address(), 500ms).Classify({}, objects).value();
    EXPECT_EQ(results.at(0).status().code(), absl::StatusCode::kDeadlineExceeded);
  }
}

}  // namespace
}  // namespace anyview
