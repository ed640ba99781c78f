#include "core/track/tracker.h"

#include <gmock/gmock.h>

#include <set>

#include "tests/core/track/test_sites.h"

namespace anyview {
namespace {

using testing::HasSubstr;

// One sweep of a yard with two walls and `objects`, from a level sensor 3 m above the origin.
Sweep ScanYard(int step, std::vector<SceneMesh> objects, const Quaternion& orientation = {}) {
  objects.push_back(MakeBlock({{-40, -40, -1}, {40, 40, 0}}));
  objects.push_back(MakeBlock({{-20, 9, 0}, {20, 9.3, 3}}));
  objects.push_back(MakeBlock({{-15, -20, 0}, {-14.7, 9, 3}}));
  Random random(1, step);
  const SpinningLidar lidar{
      .beams = 32, .lowest_beam = -35, .highest_beam = 0, .angular_step = 0.8};
  return {step / 10.0, {SimulateSweep(objects, lidar, {{0, 0, 3}, orientation}, random)}};
}

// A person walks along x at 1.2 m/s from x = -2, 5 m from the sensor.
Sweep ScanWalker(int step) { return {step / 10.0, {MakeCrowdCloud({{0.12 * step - 2, 5}}, 9)}}; }

TEST(TrackerTest, FollowsAPersonWithOneIdAndItsVelocity) {
  Tracker tracker = CreateRoadTracker({.lines = {{"gate", {0, 0}, {0, 9}}}});
  std::vector<TrackEvent> events;
  TrackUpdate update;
  for (int step = 0; step < 30; ++step) {
    update = tracker.Update(ScanWalker(step)).value();
    events.insert(events.end(), update.events.begin(), update.events.end());
  }
  ASSERT_EQ(update.tracks.size(), 1);
  EXPECT_EQ(update.tracks[0].id, 1);
  EXPECT_EQ(update.tracks[0].label, "pedestrian");
  EXPECT_NEAR(update.tracks[0].velocity.x, 1.2, 0.2);
  ASSERT_EQ(events.size(), 1);
  EXPECT_EQ(events[0].track_id, 1);
  EXPECT_NEAR(events[0].timestamp, 2 / 1.2, 0.15);
}

TEST(TrackerTest, IgnoresWhatIsInAMask) {
  Tracker tracker = CreateRoadTracker({.masks = {{"", {{-9, 4}, {0, 4}, {0, 6}, {-9, 6}}}}});
  for (int step = 0; step < 30; ++step) {
    const size_t track_count = tracker.Update(ScanWalker(step)).value().tracks.size();
    if (step < 15 || step > 24) {
      EXPECT_EQ(track_count, step < 15 ? 0 : 1) << step;
    }
  }
}

TEST(TrackerTest, CountsTrafficWithQueues) {
  constexpr int kSweepCount = 350;
  const auto traffic = world::GenerateTraffic(MakeTrafficOptions(48, 0.5, kSweepCount / 10.0), 1);
  Tracker tracker = CreateRoadTracker(MakeTrafficSite());
  TrueCrossingCounter truth;
  std::map<std::string, int> counts;
  for (int step = 0; step < kSweepCount; ++step) {
    const world::SimulatedSweep sweep = world::RenderTraffic(*traffic, step / 10.0);
    truth.AddSweep(sweep);
    const TrackUpdate update = tracker.Update(MakePosedSweep(sweep)).value();
    for (const TrackEvent& event : update.events) ++counts[event.label];
  }
  EXPECT_GT(truth.counts["car"], 12);
  for (const auto& [label, count] : truth.counts) EXPECT_NEAR(counts[label], count, 2) << label;
}

TEST(TrackerTest, NeverAbsorbsAClassifiedObjectThatWaits) {
  Tracker tracker = CreateRoadTracker();
  // A minute, in which anything else would become background twice over.
  for (int step = 0; step < 240; ++step) {
    const TrackUpdate update = tracker.Update({step / 4.0, {MakeCrowdCloud({{3, 4}}, 7)}}).value();
    if (step < 4) continue;
    ASSERT_TRUE(update.sensors[0].fixed);
    ASSERT_EQ(update.tracks.size(), 1) << step;
    ASSERT_EQ(update.tracks[0].id, 1);
    ASSERT_FALSE(update.tracks[0].coasting);
    ASSERT_EQ(update.tracks[0].velocity, Vec3{});
  }
}

TEST(TrackerTest, SeparatesAnUnknownMoverFromTheWallThatItTouches) {
  Tracker tracker = CreateRoadTracker({.lines = {{"gate", {0, 0}, {0, 9}}}});
  TrackUpdate update;
  for (int step = 0; step < 60; ++step) {
    const double x = 0.2 * step - 9;
    std::vector<SceneMesh> objects;
    if (step >= 20) objects.push_back(MakeBlock({{x - 0.7, 7.9, 0}, {x + 0.7, 8.95, 0.6}}));
    update = tracker.Update(ScanYard(step, objects)).value();
    EXPECT_THAT(update.events, testing::IsEmpty());
  }
  ASSERT_EQ(update.tracks.size(), 1);
  EXPECT_TRUE(update.tracks[0].unknown);
  EXPECT_NEAR(update.tracks[0].estimated_box.centre.x, 2.8, 0.4);
  EXPECT_NEAR(update.tracks[0].estimated_box.size.x, 1.5, 0.4);
  EXPECT_NEAR(update.tracks[0].velocity.x, 2, 0.4);
}

TEST(TrackerTest, HoldsTheGroundUntilTheSensorIsKnocked) {
  Tracker tracker = CreateRoadTracker();
  std::vector<SensorStatus> statuses(60);
  for (int step = 0; step < 60; ++step) {
    const Quaternion tilt = MakeQuaternionFromRollPitchYaw(0, step < 35 ? 0 : Radians(4), 0);
    statuses[step] = tracker.Update(ScanYard(step, {}, tilt)).value().sensors[0];
  }
  for (int step = 10; step < 35; ++step) EXPECT_EQ(statuses[step].pose, statuses[10].pose);
  EXPECT_FALSE(statuses[34].out_of_level);
  EXPECT_TRUE(statuses[59].out_of_level);
  EXPECT_NEAR(statuses[59].ground.value_or(Ground{}).tilt, 4, 0.2);
}

TEST(TrackerTest, ReportsABlindSensorAndKeepsItsTracks) {
  Tracker tracker = CreateRoadTracker();
  for (int step = 0; step < 10; ++step)
    EXPECT_FALSE(tracker.Update(ScanWalker(step)).value().sensors.at(0).blind);

  const PointCloud cover{.points = std::vector<Vec3>(2000, {0.2, 0.2, 0})};
  const TrackUpdate covered = tracker.Update({1.0, {cover}}).value();
  EXPECT_TRUE(covered.sensors.at(0).blind);
  EXPECT_TRUE(covered.tracks.at(0).coasting);
  EXPECT_TRUE(tracker.Update({1.1}).value().sensors.at(0).blind);
  EXPECT_EQ(tracker.Update(ScanWalker(12)).value().tracks.at(0).id, 1);
}

TEST(TrackerTest, RefusesABadSweepWithoutAChangeOfState) {
  Tracker tracker = CreateRoadTracker();
  for (int step = 0; step < 10; ++step) tracker.Update(ScanWalker(step)).value();
  const std::string checkpoint = tracker.SaveCheckpoint();
  const PointCloud cloud = ScanWalker(10).chunks[0];
  PointCloud posed = cloud;
  posed.pose = Pose{};
  PointCloud millimeters = cloud;
  for (Vec3& p : millimeters.points) p = p * 1000;
  std::vector<PointCloud> sensors(17);
  for (int i = 0; i < 17; ++i) sensors[i].pose = Pose{{10.0 * i, 0, 0}};
  const std::vector<std::tuple<Sweep, std::string, std::string>> cases = {
      {{0.9, {cloud}}, "BAD_TIMESTAMP", "timestamp 0.9 must be after"},
      {{0.5, {cloud}}, "BAD_TIMESTAMP", "timestamp 0.5 must be after"},
      {{NAN, {cloud}}, "BAD_TIMESTAMP", "got nan"},
      {{1.7e18, {cloud}}, "BAD_TIMESTAMP", "seconds"},
      {{1, {posed}}, "BAD_POSE", "unlike the site's earlier sweeps"},
      {{1, {cloud, posed}}, "BAD_POSE", "others do not"},
      {{1, {millimeters}}, "WRONG_SCALE", "metres"},
      {{1, sensors}, "TOO_LARGE", "more than 16 sensors"},
      {{1, std::vector<PointCloud>(4097)}, "TOO_LARGE", "4097 chunks"}};
  for (const auto& [sweep, expected_reason, expected_message] : cases) {
    const absl::Status status = tracker.Update(sweep).status();
    EXPECT_EQ(GetReason(status), expected_reason);
    EXPECT_THAT(GetMessage(status), HasSubstr(expected_message));
    EXPECT_EQ(tracker.SaveCheckpoint(), checkpoint);
  }
  EXPECT_EQ(GetReason(tracker.Update({1, {cloud}}, [] { return true; }).status()), "CANCELLED");
  EXPECT_EQ(tracker.Update({1, {cloud}}).value().tracks.size(), 1);
}

TEST(TrackerTest, KeepsItsTracksAcrossClockJumps) {
  Tracker tracker = CreateRoadTracker();
  for (int step = 0; step < 30; ++step) {
    Sweep sweep = ScanWalker(step);
    sweep.timestamp += step < 10 ? 1e9 : step < 20 ? 0 : 3600;
    const TrackUpdate update = tracker.Update(sweep).value();
    EXPECT_EQ(update.clock_jumped, step == 10 || step == 20);
    if (step < 9) continue;
    EXPECT_EQ(update.tracks.at(0).id, 1);
    EXPECT_NEAR(update.tracks.at(0).velocity.x, 1.2, 0.3);
  }
}

TEST(TrackerTest, DoesNotDependOnChunksOrPointOrder) {
  Tracker whole = CreateRoadTracker(MakeTrafficSite());
  Tracker chunked = CreateRoadTracker(MakeTrafficSite());
  Random random(1);
  for (const Sweep& sweep : SimulateTrafficSweeps(15)) {
    const PointCloud& cloud = sweep.chunks[0];
    const PointCloud shuffled = SelectRows(cloud, random.SamplePermutation(cloud.size()));
    const TrackUpdate expected = whole.Update(sweep).value();
    const Sweep split{sweep.timestamp,
                      {SliceRows(shuffled, 0, 1000), SliceRows(shuffled, 1000, cloud.size())}};
    EXPECT_EQ(chunked.Update(split).value(), expected);
    EXPECT_FALSE(expected.tracks.empty());
  }
}

TEST(TrackerTest, GivesOneTrackToAnObjectThatTwoSensorsSee) {
  const auto traffic = world::GenerateTraffic(MakeTrafficOptions(32, 0.8, 4), 1);
  for (const bool is_interleaved : {false, true}) {
    Tracker tracker = CreateRoadTracker();
    TrackUpdate update;
    for (int step = 0; step <= 30; ++step) {
      Sweep sweep = MakePosedSweep(world::RenderTraffic(*traffic, step / 10.0, 0));
      // The second sensor's sweeps arrive late.
      const Sweep other = MakePosedSweep(
          world::RenderTraffic(*traffic, step / 10.0 + (is_interleaved ? 0.03 : 0), 1));
      if (is_interleaved) {
        tracker.Update(other).value();
      } else {
        sweep.chunks.push_back(other.chunks[0]);
      }
      update = tracker.Update(sweep).value();
    }
    EXPECT_EQ(update.sensors.size(), is_interleaved ? 1 : 2);
    EXPECT_TRUE(update.sensors[0].fixed);
    size_t vehicle_count = 0;
    for (const world::Instance& instance : world::RenderTraffic(*traffic, 3).instances) {
      if (world::GetKindInfo({}, instance.kind).road_class != "car" ||
          std::abs(instance.box.centre.x) > 25 || std::abs(instance.box.centre.y) > 7)
        continue;
      ++vehicle_count;
      EXPECT_EQ(std::ranges::count_if(
                    update.tracks,
                    [&](const Track& track) {
                      return BoxTester(instance.box).FootprintContains(track.estimated_box.centre);
                    }),
                1);
    }
    EXPECT_GT(vehicle_count, 1);
  }
}

TEST(TrackerTest, GivesNoVelocityToWhatAMovingSensorPasses) {
  Tracker tracker = CreateRoadTracker();
  TrackUpdate update;
  for (int step = 0; step < 20; ++step) {
    PointCloud cloud = MakeCrowdCloud({{5 - 0.5 * step, 4}}, 8);
    cloud.pose = Pose{{1000 + 0.5 * step, 2000, 52}};
    update = tracker.Update({step / 10.0, {cloud}}).value();
  }
  EXPECT_FALSE(update.sensors[0].fixed);
  const Track* track = FindTrackAt(update, 1005, 2004);
  ASSERT_NE(track, nullptr);
  EXPECT_EQ(track->id, 1);
  EXPECT_EQ(track->velocity, Vec3{});
}

TEST(TrackerTest, TracksWithAModelThatHasNoDetector) {
  auto model = std::make_shared<Model>(*LoadBuiltInModel().value());
  model->detector.reset();
  Tracker tracker = Tracker::Create(model, MakeTrafficSite()).value();
  std::set<std::string> labels;
  for (const Sweep& sweep : SimulateTrafficSweeps(60)) {
    const TrackUpdate update = tracker.Update(sweep).value();
    for (const TrackEvent& event : update.events) labels.insert(event.label);
  }
  EXPECT_THAT(labels, testing::Contains("car"));
}

}  // namespace
}  // namespace anyview
