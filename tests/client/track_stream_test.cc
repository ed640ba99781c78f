#include "client/track_stream.h"

#include <absl/time/clock.h>
#include <gtest/gtest.h>

#include "client/internal/sweep_log.h"
#include "core/io/model/built_in_model.h"
#include "core/simulate/world/traffic.h"
#include "core/track/tracker.h"
#include "tests/support/test_server.h"

namespace anyview {
namespace {

// A server that also has the built-in model, and 3 s of traffic with its results in process.
class TrackStreamTest : public ServerTest {
 protected:
  static constexpr int kSweepCount = 30;

  void SetUp() override {
    ServerTest::SetUp();
    RestartServer({.built_in_model = true});
    const auto traffic = world::GenerateTraffic(
        {.lidar = {{.beam_elevations = world::MakeUniformElevations(32, -35, 0),
                    .azimuth_step = 0.6}},
         .duration = kSweepCount / 10.0},
        1);
    Tracker tracker = Tracker::Create(LoadBuiltInModel().value(), site_).value();
    for (int i = 0; i < kSweepCount; ++i) {
      world::SimulatedSweep sweep = world::RenderTraffic(*traffic, i / 10.0);
      sweep.cloud.pose = sweep.pose;
      sweep.cloud.single_precision = false;
      sweeps_.push_back({sweep.timestamp, {sweep.cloud}});
      expected_.push_back(tracker.Update(sweeps_.back()).value());
    }
    ASSERT_TRUE(std::ranges::any_of(expected_, [](const auto& u) { return !u.events.empty(); }));
  }

  std::unique_ptr<TrackStream> OpenStream(TrackStreamOptions options = {},
                                          const ModelChoice& model = {.name = "road"}) {
    options.lossless = true;
    return std::make_unique<TrackStream>(
        address_, model, site_, [this](const TrackReply& reply) { replies_.push_back(reply); },
        options);
  }

  void SendSweeps(TrackStream& stream, int first, int end) const {
    for (int i = first; i < end; ++i) ASSERT_EQ(stream.Send(sweeps_[i]), absl::OkStatus());
  }

  void ExpectResultsOfTracker() const {
    ASSERT_EQ(replies_.size(), expected_.size());
    for (size_t i = 0; i < replies_.size(); ++i)
      EXPECT_TRUE(replies_[i].update.value() == expected_[i]) << "sweep " << i;
  }

  const Site site_{.lines = {{"west", {-6, -14}, {-6, 14}}, {"east", {0, -14}, {0, 14}}},
                   .zones = {{"road", {{-9, -9}, {3, -9}, {3, 9}, {-9, 9}}}}};
  std::vector<Sweep> sweeps_;
  std::vector<TrackUpdate> expected_;
  std::vector<TrackReply> replies_;
};

TEST_F(TrackStreamTest, MatchesTrackerAcrossServerRestarts) {
  const auto stream = OpenStream();
  for (int first = 0; first < kSweepCount; first += 6) {
    RestartServer({.drain_seconds = 0, .built_in_model = true});
    SendSweeps(*stream, first, first + 6);
  }
  EXPECT_EQ(stream->Close(), absl::OkStatus());
  ExpectResultsOfTracker();
}

TEST_F(TrackStreamTest, RequestsACheckpointOnDrain) {
  RestartServer({.stream_seconds = 0.01, .built_in_model = true});
  const auto stream = OpenStream();
  for (int first = 0; first < kSweepCount; first += 6) {
    SendSweeps(*stream, first, first + 6);
    absl::SleepFor(absl::Milliseconds(150));  // The server sends `drain` at its next tick.
  }
  EXPECT_EQ(stream->Close(), absl::OkStatus());
  ExpectResultsOfTracker();
  EXPECT_GT(std::ranges::count_if(replies_, [](const auto& r) { return !r.checkpoint.empty(); }),
            1);
}

TEST_F(TrackStreamTest, DeliversSweepErrorsInOrderAndResumesFromACheckpoint) {
  const auto stream = OpenStream({.replay_bytes = 0});
  SendSweeps(*stream, 0, 5);
  Sweep invalid = sweeps_[5];
  invalid.chunks[0].intensity = {1};
  EXPECT_EQ(stream->Send(sweeps_[4]), absl::OkStatus());
  EXPECT_EQ(stream->Send(invalid), absl::OkStatus());
  EXPECT_EQ(stream->Close(), absl::OkStatus());
  ASSERT_EQ(replies_.size(), 7);
  EXPECT_EQ(GetReason(replies_[5].update.status()), "BAD_TIMESTAMP");
  EXPECT_EQ(GetReason(replies_[6].update.status()), "BAD_LAYOUT");
  EXPECT_EQ(replies_[6].timestamp, invalid.timestamp);

  replies_.erase(replies_.begin() + 5, replies_.end());
  SendSweeps(*OpenStream({.checkpoint = replies_[4].checkpoint}), 5, kSweepCount);
  ExpectResultsOfTracker();
}

TEST_F(TrackStreamTest, CompactEncodingMatchesTrackerOnRoundedPoints) {
  SendSweeps(*OpenStream({.compact = true}), 0, 5);
  Tracker tracker = Tracker::Create(LoadBuiltInModel().value(), site_).value();
  expected_.clear();
  for (Sweep& sweep : std::span(sweeps_).first(5)) {
    for (Vec3& p : sweep.chunks[0].points) {
      for (double* value : {&p.x, &p.y, &p.z}) *value = std::floor(*value * 100 + 0.5) * 0.01;
    }
    expected_.push_back(tracker.Update(sweep).value());
  }
  ExpectResultsOfTracker();
}

TEST_F(TrackStreamTest, ContinuesOnANewModelVersionUnlessPinned) {
  const std::string version = LoadBuiltInModel().value()->version;
  const auto pinned = OpenStream({}, {"road", version});
  const auto unpinned = OpenStream();
  for (TrackStream* stream : {pinned.get(), unpinned.get()}) {
    SendSweeps(*stream, 0, 2);
    EXPECT_EQ(stream->Close(), absl::OkStatus());
  }
  std::filesystem::copy(model_directory_ / "street.anyview", model_directory_ / "road.anyview");
  RestartServer();
  pinned->Send(sweeps_[2]).IgnoreError();
  EXPECT_EQ(GetReason(pinned->Close()), "UNKNOWN_VERSION");
  SendSweeps(*unpinned, 2, 3);
  EXPECT_EQ(unpinned->Close(), absl::OkStatus());
  ASSERT_EQ(replies_.size(), 5);
  EXPECT_EQ(replies_[4].update.status(), absl::OkStatus());
  EXPECT_NE(replies_[4].model_version, version);
}

TEST_F(ServerTest, TrackStreamReportsItsFailure) {
  const auto send_sweep = [&](const ModelChoice& model, const TrackStreamOptions& options) {
    TrackStream stream(address_, model, {}, [](const TrackReply&) { FAIL(); }, options);
    const absl::Status status = stream.Send({});
    EXPECT_EQ(stream.Close(), status);
    return GetReason(status);
  };
  EXPECT_EQ(send_sweep({"other"}, {}), "UNKNOWN_MODEL");
  EXPECT_EQ(send_sweep({"street"}, {.checkpoint = "damaged"}), "BAD_CHECKPOINT");
  server_.reset();
  EXPECT_EQ(send_sweep({"street"}, {.failover = std::chrono::milliseconds(50)}), "CONNECTION_LOST");
}

TEST(SweepLogTest, KeepsOnlyTheAppliedSweepsAfterTheCheckpoint) {
  SweepLog log("");
  for (int i = 0; i < 5; ++i) {
    auto requests = std::make_shared<SweepLog::Requests>(1);
    requests->back().set_timestamp(i + 1);
    log.Append(requests);
  }
  const size_t sweep_bytes = log.byte_count() / 5;
  v1::TrackResponse update;
  update.mutable_update();
  v1::TrackResponse checkpoint = update;
  checkpoint.set_checkpoint("state");
  v1::TrackResponse error;
  error.mutable_error();
  EXPECT_EQ(log.Acknowledge(update), 1);
  EXPECT_EQ(log.Acknowledge(error), 2);
  EXPECT_EQ(log.Acknowledge(update), 3);

  EXPECT_EQ(log.Restart().size(), 4);
  EXPECT_EQ(log.Acknowledge(checkpoint), std::nullopt);
  EXPECT_EQ(log.checkpoint(), "state");
  EXPECT_EQ(log.Acknowledge(update), std::nullopt);
  EXPECT_EQ(log.Acknowledge(checkpoint), 4);
  EXPECT_EQ(log.byte_count(), sweep_bytes);
  EXPECT_EQ(log.Restart().front().timestamp, 5);
}

}  // namespace
}  // namespace anyview
