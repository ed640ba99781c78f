#include <gmock/gmock.h>
#include <grpcpp/generic/generic_stub.h>

#include <atomic>
#include <future>
#include <thread>

#include "client/client.h"
#include "core/base/errors.h"
#include "tests/support/raw_stream.h"
#include "tests/support/test_server.h"
#include "wire/grpc_status.h"

namespace anyview {
namespace {

using ::testing::HasSubstr;
using namespace std::chrono_literals;

using LimitsTest = ServerTest;

// Reads the stream to its end, and returns the reason of its status.
std::string ReadFinalReason(RawStream& call) {
  for (v1::RecognizeResponse reply; call.stream().Read(&reply);) continue;
  return GetReason(FromGrpc(call.stream().Finish()));
}

TEST_F(LimitsTest, AcceptsOusterFrameAndRejectsOversizedMessage) {
  v1::RecognizeRequest frame = MakeChunk("a", 0);
  v1::RawPoints& raw = *frame.mutable_points()->mutable_raw();
  raw.set_stride(48);
  raw.mutable_data()->resize(size_t{128} * 2048 * 48);
  uint32_t offset = 0;
  for (v1::Field* field : {raw.mutable_x(), raw.mutable_y(), raw.mutable_z()}) {
    field->set_type(v1::FIELD_TYPE_FLOAT32);
    field->set_offset(std::exchange(offset, offset + 4));
  }
  EXPECT_TRUE(RawStream(address_).SendAndReceive(frame).has_pending());

  RestartServer({.limits = {.message_mib = 1}});
  const PointCloud large{.points = std::vector<Vec3>(50000, {1, 2, 3})};
  const absl::Status status = Client(address_).FindObjects({"street"}, large).status();
  EXPECT_EQ(GetReason(status), "TOO_LARGE");
  EXPECT_THAT(GetMessage(status), HasSubstr("--max-message-mib"));
}

TEST_F(LimitsTest, EnforcesPointViewAndStreamSessionLimits) {
  RestartServer({.limits = {.session_points = 100, .session_views = 2, .stream_sessions = 2}});
  const PointCloud car = SampleScan("car");
  RawStream call(address_);
  EXPECT_FALSE(call.SendAndReceive(MakeChunk("points", 0, SliceRows(car, 0, 100))).has_error());
  EXPECT_THAT(call.SendAndReceive(MakeChunk("points", 1, SliceRows(car, 0, 1))).error().message(),
              HasSubstr("--max-session-points"));
  for (uint64_t view = 0; view < 3; ++view) {
    v1::RecognizeRequest chunk = MakeChunk("views", view, SliceRows(car, 0, 20));
    chunk.set_end_view(true);
    EXPECT_EQ(call.SendAndReceive(chunk).error().reason(), view < 2 ? "" : "TOO_LARGE");
  }
  EXPECT_FALSE(call.SendAndReceive(MakeChunk("a", 0)).has_error());
  EXPECT_FALSE(call.SendAndReceive(MakeChunk("b", 0)).has_error());
  EXPECT_THAT(call.SendAndReceive(MakeChunk("c", 0)).error().message(),
              HasSubstr("--max-stream-sessions"));
  EXPECT_FALSE(RawStream(address_).SendAndReceive(MakeChunk("c", 0)).has_error());
}

TEST_F(LimitsTest, StreamsAndUnaryCallsShareOneLimit) {
  RestartServer({.limits = {.streams = 1}});
  RawStream first(address_);
  first.SendAndReceive(MakeChunk("a", 0));
  RawStream second(address_);
  EXPECT_EQ(ReadFinalReason(second), "TOO_MANY_STREAMS");
  EXPECT_EQ(
      GetReason(Client(address_).Classify({"street"}, std::vector{SampleScan("car")}).status()),
      "TOO_MANY_STREAMS");
}

// A unary call that sends its headers and no request.
class HeadersOnlyCall : public grpc::ClientBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  HeadersOnlyCall(const std::string& address, const std::string& method)
      : stub_(Channel::Open(address).value().grpc) {
    context_.set_deadline(std::chrono::system_clock::now() + 30s);
    stub_.PrepareBidiStreamingCall(&context_, "/anyview.v1.Recognizer/" + method, {}, this);
  }
  void OnDone(const grpc::Status& status) override { status_promise_.set_value(status); }

  grpc::Status RunToCompletion() {
    std::future<grpc::Status> status = status_promise_.get_future();
    StartCall();
    return status.get();
  }

 private:
  grpc::GenericStub stub_;
  grpc::ClientContext context_;
  std::promise<grpc::Status> status_promise_;
};

TEST_F(LimitsTest, RejectsCallBeforeReadingItsRequest) {
  RestartServer({.limits = {.streams = 1}});
  {
    HeadersOnlyCall empty(address_, "Classify");
    empty.StartWritesDone();
    EXPECT_THAT(empty.RunToCompletion().error_message(), HasSubstr("no readable ClassifyRequest"));
  }
  RawStream stream(address_);
  ASSERT_TRUE(stream.SendAndReceive(MakeChunk("a", 0)).has_pending());
  for (const char* method : {"Classify", "FindObjects"})
    EXPECT_EQ(GetReason(FromGrpc(HeadersOnlyCall(address_, method).RunToCompletion())),
              "TOO_MANY_STREAMS");
  EXPECT_EQ(HeadersOnlyCall(address_, "Nonexistent").RunToCompletion().error_code(),
            grpc::StatusCode::UNIMPLEMENTED);
}

TEST_F(LimitsTest, CallWithoutRequestTimesOut) {
  RestartServer({.limits = {.idle_seconds = 0.2}});
  EXPECT_EQ(GetReason(FromGrpc(HeadersOnlyCall(address_, "FindObjects").RunToCompletion())),
            "IDLE");
}

TEST_F(LimitsTest, MemoryLimitRejectsNewSessionsButFinishesOpenOnes) {
  RestartServer({.limits = {.memory_mib = 16}});
  const PointCloud car = SampleScan("car");
  RawStream call(address_);
  int session_count = 0;
  v1::Error error;
  while (error.reason().empty() && session_count < 5000)
    error = call.SendAndReceive(MakeChunk(std::to_string(session_count++), 0, car)).error();
  EXPECT_EQ(error.reason(), "OUT_OF_MEMORY");
  EXPECT_TRUE(error.retryable());
  EXPECT_EQ(FromMessage(call.SendAndReceive(MakeChunk("0", 1, {}, true)).verdict()).value(),
            ClassifyInProcess(car));
}

TEST_F(LimitsTest, IdleSessionAndIdleStreamTimeOutIndependently) {
  RestartServer({.limits = {.idle_seconds = 0.5}});
  RawStream call(address_);
  call.SendAndReceive(MakeChunk("idle", 0));
  for (uint64_t i = 0; i < 20; ++i) {
    EXPECT_TRUE(call.SendAndReceive(MakeChunk("busy", i)).has_pending());
    std::this_thread::sleep_for(40ms);
  }
  EXPECT_EQ(call.SendAndReceive(MakeChunk("idle", 1)).error().reason(), "IDLE");
  EXPECT_EQ(ReadFinalReason(call), "IDLE");
}

TEST_F(LimitsTest, UnreadRepliesApplyBackpressure) {
  constexpr int kChunkCount = 200000;
  RawStream call(address_);
  std::atomic<int> write_count = 0;
  const std::string id(250, 'a');
  const std::jthread writer([&] {
    while (write_count < kChunkCount && call.stream().Write(MakeChunk(id, write_count)))
      ++write_count;
  });
  for (int before = -1; std::exchange(before, write_count.load()) != write_count;)
    std::this_thread::sleep_for(500ms);
  EXPECT_LT(write_count, kChunkCount);
  EXPECT_TRUE(RawStream(address_).SendAndReceive(MakeChunk("other", 0)).has_pending());
  const int blocked_index = write_count;
  v1::RecognizeResponse reply;
  for (int i = 0; i <= blocked_index; ++i)
    ASSERT_TRUE(call.stream().Read(&reply) && reply.sequence() == static_cast<uint64_t>(i));
  call.Cancel();
}

TEST_F(LimitsTest, OldStreamGetsDrainAndIdleStreamDoesNotDelayShutdown) {
  RestartServer({.stream_seconds = 0.2, .drain_seconds = 1e5});
  RawStream call(address_);
  v1::RecognizeResponse notice;
  ASSERT_TRUE(call.stream().Read(&notice));
  EXPECT_TRUE(notice.has_drain());
  server_.reset();
  EXPECT_EQ(ReadFinalReason(call), "STOPPING");
}

TEST_F(LimitsTest, ChunkOverMemoryLimitEndsOnlyItsSession) {
  RestartServer({.limits = {.memory_mib = 64}});
  RawStream call(address_);
  EXPECT_TRUE(call.SendAndReceive(MakeChunk("small", 0)).has_pending());
  // 4 MB on the wire, and more than the limit once parsed.
  v1::RecognizeRequest chunk = MakeChunk("large", 0);
  auto& unknown_fields = *v1::RecognizeRequest::GetReflection()->MutableUnknownFields(&chunk);
  for (int i = 0; i < 2'000'000; ++i) unknown_fields.AddVarint(15, 0);
  EXPECT_EQ(call.SendAndReceive(chunk).error().reason(), "TOO_LARGE");
  EXPECT_TRUE(call.SendAndReceive(MakeChunk("small", 1)).has_pending());
}

}  // namespace
}  // namespace anyview
