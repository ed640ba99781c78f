#include <gmock/gmock.h>

#include <cstring>
#include <thread>

#include "anyview/v1/recognizer.grpc.pb.h"
#include "client/client.h"
#include "tests/support/raw_stream.h"
#include "tests/support/test_server.h"
#include "wire/conversions.h"

namespace anyview {
namespace {

using ::testing::HasSubstr;

using RecognizeTest = ServerTest;

TEST_F(RecognizeTest, InvalidChunkEndsOnlyItsSessionWithReason) {
  const PointCloud car = SampleScan("car");
  struct InvalidChunk {
    std::function<void(v1::RecognizeRequest&)> corrupt;
    std::string reason;
    std::string message_substring;
  };
  const auto raw = [](v1::RecognizeRequest& c) { return c.mutable_points()->mutable_raw(); };
  const std::vector<InvalidChunk> cases = {
      {[](auto& c) { c.clear_points(); }, "EMPTY_CLOUD", "empty"},
      {[&](auto& c) { raw(c)->mutable_data()->resize(raw(c)->stride()); }, "TOO_FEW_POINTS",
       "too few distinct points"},
      {[](auto& c) { c.set_model("../nope"); }, "UNKNOWN_MODEL", "street, templates"},
      {[](auto& c) { c.clear_model(); }, "UNKNOWN_MODEL", "no model was named"},
      {[](auto& c) { c.set_model("broken"); }, "DAMAGED_MODEL", "truncated"},
      {[](auto& c) { c.set_model_version("0123"); }, "UNKNOWN_VERSION", "0123"},
      {[](auto& c) { c.set_sequence(3); }, "SESSION_NOT_OPEN", "sequence 0"},
      {[](auto& c) { c.clear_session_id(); }, "BAD_SESSION_ID", "session_id"},
      {[](auto& c) { c.set_cancel(true); }, "CANCELLED", "cancelled"},
      {[&](auto& c) { raw(c)->mutable_data()->push_back(0); }, "BAD_LAYOUT", "1 bytes remain"},
      {[&](auto& c) { raw(c)->set_stride(0); }, "BAD_LAYOUT", "stride"},
      {[&](auto& c) { raw(c)->mutable_z()->set_offset(~0U); }, "BAD_LAYOUT", "does not fit"},
      {[&](auto& c) { raw(c)->mutable_y()->clear_offset(); }, "BAD_LAYOUT", "overlap"},
      {[&](auto& c) { raw(c)->clear_x(); }, "BAD_LAYOUT", "raw.x.type must be"},
      {[](auto& c) { c.mutable_points()->add_xyz(1); }, "BAD_LAYOUT",
       "must be empty if raw is set"},
      {[](auto& c) {
         c.clear_points();
         c.mutable_points()->add_xyz(1);
       },
       "BAD_LAYOUT", "multiple of 3"},
      {[](auto& c) { c.mutable_points()->mutable_pose()->mutable_orientation()->set_w(2); },
       "BAD_POSE", "unit quaternion"}};

  RawStream call(address_);
  for (size_t i = 0; i < cases.size(); ++i) {
    EXPECT_FALSE(
        call.SendAndReceive(MakeChunk("valid", i, SliceRows(car, 10 * i, 10))).has_error());
    v1::RecognizeRequest chunk = MakeChunk("invalid", 0, car, true);
    cases[i].corrupt(chunk);
    const v1::Error error = call.SendAndReceive(chunk).error();
    EXPECT_EQ(error.reason(), cases[i].reason);
    EXPECT_THAT(error.message(), HasSubstr(cases[i].message_substring));
    EXPECT_NE(error.code(), 0);
    EXPECT_FALSE(error.retryable());
  }
  const auto last = call.SendAndReceive(
      MakeChunk("valid", cases.size(), SliceRows(car, 10 * cases.size(), car.size()), true));
  EXPECT_EQ(FromMessage(last.verdict()).value(), ClassifyInProcess(car));
}

TEST_F(RecognizeTest, SequenceGapOrDuplicateEndsSession) {
  const PointCloud car = SampleScan("car");
  RawStream call(address_);
  for (const uint64_t sequence : {2, 0}) {
    EXPECT_TRUE(call.SendAndReceive(MakeChunk("a", 0, car)).has_verdict());
    EXPECT_EQ(call.SendAndReceive(MakeChunk("a", sequence, car)).error().reason(), "SEQUENCE_GAP");
    EXPECT_EQ(call.SendAndReceive(MakeChunk("a", 1, car, true)).error().reason(),
              "SESSION_NOT_OPEN");
  }
}

TEST_F(RecognizeTest, RepliesPendingWithoutVerdictAndReleasesIdAfterLastChunk) {
  const PointCloud car = SampleScan("car");
  RawStream call(address_);
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(
        call.SendAndReceive(MakeChunk("a", 0, SliceRows(car, 0, 1))).pending().model_version(),
        ClassifyInProcess(car).model_version);
    v1::RecognizeRequest skipped = MakeChunk("a", 1, SliceRows(car, 1, car.size()));
    skipped.set_skip_verdict(true);
    EXPECT_TRUE(call.SendAndReceive(skipped).has_pending());
    EXPECT_EQ(call.SendAndReceive(MakeChunk("a", 2)).verdict().label(), "car");
    EXPECT_EQ(FromMessage(call.SendAndReceive(MakeChunk("a", 3, {}, true)).verdict()).value(),
              ClassifyInProcess(car));
  }
}

TEST_F(RecognizeTest, LimitsSessionsAndReleasesThemOnHalfClose) {
  RestartServer({.limits = {.sessions = 50}});
  {
    RawStream call(address_);
    for (int i = 0; i < 50; ++i)
      ASSERT_TRUE(call.SendAndReceive(MakeChunk(std::to_string(i), 0)).has_pending());
    const v1::Error error = call.SendAndReceive(MakeChunk("one more", 0)).error();
    EXPECT_EQ(error.reason(), "TOO_MANY_SESSIONS");
    EXPECT_TRUE(error.retryable());
    call.stream().WritesDone();
    v1::RecognizeResponse reply;
    EXPECT_FALSE(call.stream().Read(&reply));
    EXPECT_TRUE(call.stream().Finish().ok());
  }
  EXPECT_TRUE(RawStream(address_).SendAndReceive(MakeChunk("a", 0)).has_pending());
}

TEST_F(RecognizeTest, OpenSessionKeepsModelVersionAcrossReload) {
  const PointCloud car = SampleScan("car");
  const Verdict before = ClassifyInProcess(car);
  RawStream call(address_);
  call.SendAndReceive(MakeChunk("old", 0, car));
  std::filesystem::rename(model_directory_ / "templates.anyview",
                          model_directory_ / "street.anyview");
  for (int attempt = 0;
       attempt < 2000 && Client(address_).DescribeModel("street").value().method() == "upright";
       ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_EQ(FromMessage(call.SendAndReceive(MakeChunk("new", 0, car, true)).verdict()).value(),
            ClassifyInProcess(car));
  EXPECT_EQ(FromMessage(call.SendAndReceive(MakeChunk("old", 1, {}, true)).verdict()).value(),
            before);
}

TEST_F(RecognizeTest, ShutdownSendsDrainAndLetsOpenSessionsFinish) {
  const PointCloud car = SampleScan("car");
  std::jthread shutdown_thread;
  RawStream call(address_);
  call.SendAndReceive(MakeChunk("a", 0, car));
  shutdown_thread = std::jthread([&] { server_.reset(); });
  v1::RecognizeResponse notice;
  ASSERT_TRUE(call.stream().Read(&notice));
  EXPECT_TRUE(notice.has_drain());
  EXPECT_EQ(FromMessage(call.SendAndReceive(MakeChunk("a", 1, {}, true)).verdict()).value(),
            ClassifyInProcess(car));
}

// Uses the record layouts of the drivers' ROS messages, with 0xff in the padding bytes.
TEST_F(RecognizeTest, DriverRawBuffersMatchPackedFloats) {
  struct Driver {
    const char* name;
    uint32_t stride;
    uint32_t intensity_offset;
  };
  PointCloud car = SampleScan("car");
  car.points[5] = {};
  car.points[6].x = std::nan("");
  RoundToFloats(car);
  RawStream call(address_);
  const Verdict expected =
      FromMessage(call.SendAndReceive(MakeChunk("floats", 0, car, true)).verdict()).value();
  EXPECT_EQ(expected.points_dropped, 2);
  for (const Driver& driver : {Driver{"velodyne packed", 22, 12},
                               {"velodyne aligned", 32, 16},
                               {"ouster", 48, 16},
                               {"livox", 18, 12},
                               {"livox 2", 26, 12}}) {
    v1::RecognizeRequest chunk =
        MakeChunk(driver.name, 0, {.origin = car.origin, .pose = car.pose}, true);
    v1::RawPoints& raw = *chunk.mutable_points()->mutable_raw();
    raw.set_stride(driver.stride);
    raw.mutable_data()->assign(car.size() * driver.stride, '\xff');
    const std::array fields = {raw.mutable_x(), raw.mutable_y(), raw.mutable_z(),
                               raw.mutable_intensity()};
    for (size_t f = 0; f < fields.size(); ++f) {
      fields[f]->set_type(v1::FIELD_TYPE_FLOAT32);
      fields[f]->set_offset(f < 3 ? 4 * f : driver.intensity_offset);
      for (size_t i = 0; i < car.size(); ++i) {
        const auto value = static_cast<float>(std::array<double, 4>{
            car.points[i].x, car.points[i].y, car.points[i].z, car.intensity[i]}[f]);
        std::memcpy(&(*raw.mutable_data())[i * driver.stride + fields[f]->offset()], &value,
                    sizeof(value));
      }
    }
    EXPECT_EQ(FromMessage(chunk.points()).value().intensity, car.intensity);
    EXPECT_EQ(FromMessage(call.SendAndReceive(chunk).verdict()).value(), expected) << driver.name;
  }
}

}  // namespace
}  // namespace anyview
