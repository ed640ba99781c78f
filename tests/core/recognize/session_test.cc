#include "core/recognize/session.h"

#include <gtest/gtest.h>

#include <cmath>

#include "core/base/errors.h"
#include "core/io/model/model_file.h"
#include "tests/support/samples.h"
#include "tests/support/targets.h"

namespace anyview {
namespace {

Verdict ClassifyWithSampleModel(const PointCloud& cloud) {
  return Classify(SampleModel(), cloud).value();
}

// These models have the classes car and van. `upright` needs intensity.
std::shared_ptr<const Model> LoadStoredModel(const std::string& name) {
  return LoadModel("tests/stored_models/format-1/" + name + ".anyview").value();
}

PointCloud ScalePoints(PointCloud cloud, double factor) {
  for (Vec3& p : cloud.points) p = p * factor;
  return {.points = std::move(cloud.points)};
}

PointCloud SampleSparseScan(std::string_view label, size_t point_count, uint64_t seed) {
  const PointCloud scan = SampleScan(label, seed);
  std::vector<size_t> rows = Random(seed).SamplePermutation(scan.size());
  rows.resize(std::min(point_count, rows.size()));
  return SelectRows(scan, rows);
}

// Returns a vertical column 4 mm wide, which fails the check of the footprint.
PointCloud MakeColumn(int point_count) {
  PointCloud column;
  for (int i = 0; i < point_count; ++i)
    column.points.push_back({5 + 0.004 * (i % 2), 1, 1.5 * i / point_count});
  return column;
}

absl::Status AddView(Session& session, const PointCloud& view) {
  absl::Status status = session.Add(view);
  return status.ok() ? session.EndView() : status;
}

TEST(SessionTest, LatticeMethodsGiveIdenticalVerdictsForAnyChunkingAndSimdTarget) {
  for (const char* name : {"upright", "separation", "aligned", "range"}) {
    const std::shared_ptr<const Model> model = LoadStoredModel(name);
    for (uint64_t seed = 0; seed < 4; ++seed) {
      SCOPED_TRACE(fmt::format("{}, seed {}", name, seed));
      Random random(seed);
      PointCloud cloud = SampleScan(seed % 2 == 0 ? "bus" : "person", seed);
      cloud.points[0].z += 40;
      const Verdict expected = Classify(model, cloud).value();
      ForEachTarget([&] {
        Session session(model);
        for (const PointCloud& chunk : ShuffleAndChunk(cloud, random)) {
          ASSERT_TRUE(session.Add(chunk).ok());
          if (random.SampleBernoulli(0.3)) session.ComputeInterimVerdict();
        }
        EXPECT_EQ(session.Finish().value(), expected);
      });
    }
  }
}

TEST(SessionTest, TransformsPointsFromTheSensorFrame) {
  const PointCloud world{.points = SampleScan("car").points};
  const Pose pose{{3, -20, 6}, MakeQuaternionFromRollPitchYaw(2.5, -0.7, 1)};
  PointCloud sensor{.origin = {1, 2, 3}, .pose = pose};
  const Rotation rotation(pose.orientation);
  for (const Vec3& p : world.points)
    sensor.points.push_back(rotation.ApplyInverse(p - pose.position) - sensor.origin);
  EXPECT_EQ(ClassifyWithSampleModel(sensor), ClassifyWithSampleModel(world));
}

TEST(SessionTest, DropsAndCountsNoReturnsBeforeApplyingTheOrigin) {
  PointCloud cloud{.points = SampleScan("car").points, .origin = {1, 1, 1}};
  Verdict expected = ClassifyWithSampleModel(cloud);
  cloud.points.insert(cloud.points.end(),
                      {{0, 0, 0}, {std::nan(""), 1, 1}, {1, -kInfinity, 1}, {1, 1, 3e38}});
  expected.points_dropped = 4;
  EXPECT_EQ(ClassifyWithSampleModel(cloud), expected);
}

TEST(SessionTest, IgnoresDistantOutliers) {
  for (const char* method : {kUprightMethodName, kSeparationMethodName}) {
    PointCloud cloud{.points = SampleScan("person").points};
    const float expected = Classify(SampleModel(method), cloud).value().familiarity;
    cloud.points.insert(cloud.points.end(), {{30, 0, 0}, {0, 0, 30}, {0, 1e6, -1e6}});
    EXPECT_NEAR(Classify(SampleModel(method), cloud).value().familiarity, expected, 1e-4);
  }
}

TEST(SessionTest, RejectsInvalidAndIncompleteClouds) {
  const auto get_reason = [](const std::string& name, const PointCloud& cloud) {
    return GetReason(Session(LoadStoredModel(name)).Add(cloud));
  };
  EXPECT_EQ(get_reason("separation", {.points = {{1, 2, 3}}, .intensity = {1, 2}}), "BAD_LAYOUT");
  EXPECT_EQ(get_reason("separation", {.pose = Pose{.orientation = {0, 0, 0, 0}}}), "BAD_POSE");
  EXPECT_EQ(get_reason("separation", {.origin = {std::nan(""), 0, 0}}), "BAD_POSE");
  EXPECT_EQ(get_reason("range", {.points = {{1, 2, 3}}}), "MISSING_POSE");
  EXPECT_EQ(get_reason("upright", {.points = {{1, 2, 3}}}), "MISSING_INTENSITY");
}

TEST(SessionTest, SetsTheUnknownReasonExactlyForUnknownVerdicts) {
  const Verdict known = ClassifyWithSampleModel(SampleScan("car"));
  EXPECT_FALSE(known.unknown);
  EXPECT_EQ(known.unknown_reason, UnknownReason::kNone);
  const Verdict oversized = ClassifyWithSampleModel(ScalePoints(SampleScan("car"), 10));
  EXPECT_TRUE(oversized.unknown);
  EXPECT_EQ(GetUnknownReasonName(oversized.unknown_reason), "unfamiliar");
}

TEST(SessionTest, HasNoInterimVerdictBelowFourCells) {
  Session session(SampleModel());
  EXPECT_FALSE(session.ComputeInterimVerdict());
  ASSERT_TRUE(session.Add({.points = {{1, 1, 1}, {2, 1, 1}}}).ok());
  EXPECT_FALSE(session.ComputeInterimVerdict());
  ASSERT_TRUE(session.Add({.points = {{1, 2, 1}, {2, 1, 2}}}).ok());
  const Verdict verdict = session.ComputeInterimVerdict().value();
  EXPECT_FALSE(verdict.final || verdict.settled);
}

TEST(SessionTest, PoolsTheLatestDenseViews) {
  Session session(SampleModel());
  for (int i = 0; i < 20; ++i) ASSERT_TRUE(AddView(session, SampleScan("bus", i)).ok());
  EXPECT_EQ(session.ComputeInterimVerdict().value().label(), "bus");
  const PointCloud car = SampleScan("car");
  for (size_t i = 0; i < ViewPool::kCapacity; ++i) ASSERT_TRUE(AddView(session, car).ok());
  const Verdict verdict = session.Finish().value();
  EXPECT_EQ(verdict.views, ViewPool::kCapacity);
  EXPECT_EQ(verdict.label(), "car");
  EXPECT_NEAR(verdict.confidence(), ClassifyWithSampleModel(car).confidence(), 1e-5)
      << "a repeated view must not raise the confidence";
}

TEST(SessionTest, DegenerateAndSparseViewsDoNotChangeTheVerdictOfDenseViews) {
  for (const int dense_view_count : {1, 30}) {
    Session session(SampleModel());
    for (int i = 0; i < dense_view_count; ++i)
      ASSERT_TRUE(AddView(session, SampleScan("van", i)).ok());
    const Verdict expected = session.ComputeInterimVerdict().value();
    for (const PointCloud& view : {PointCloud{}, MakeColumn(1), MakeColumn(6), MakeColumn(60),
                                   ScalePoints(SampleScan("van"), 1000)})
      ASSERT_TRUE(AddView(session, view).ok());
    for (int i = 0; i < 40; ++i) ASSERT_TRUE(AddView(session, SampleSparseScan("van", 12, i)).ok());
    ASSERT_TRUE(session.Add(MakeColumn(6)).ok());
    const Verdict verdict = session.Finish().value();
    EXPECT_EQ(verdict.label(), "van");
    EXPECT_FALSE(verdict.unknown);
    EXPECT_EQ(verdict.ranking, expected.ranking);
    EXPECT_EQ(verdict.familiarity, expected.familiarity);
  }
}

TEST(SessionTest, ReportsWrongScaleUnlessAnotherViewIsPooled) {
  Session millimetres(SampleModel());
  EXPECT_EQ(GetReason(AddView(millimetres, ScalePoints(SampleScan("van"), 1000))), "WRONG_SCALE");
  EXPECT_EQ(GetReason(Classify(SampleModel(), MakeColumn(6)).status()), "WRONG_SCALE");

  // An object that enters the field of view starts with a few points.
  Session entering(SampleModel());
  ASSERT_TRUE(AddView(entering, MakeColumn(6)).ok());
  ASSERT_TRUE(AddView(entering, SampleScan("van")).ok());
  EXPECT_EQ(entering.Finish().value().label(), "van");
}

TEST(SessionTest, ReplayFromAnyReportedStartGivesTheSameFinalVerdict) {
  std::vector<PointCloud> views = {{}, MakeColumn(6), MakeColumn(60)};
  for (const size_t point_count : {5, 12, 20, 40, 70, 127, 140, 300})
    views.push_back(SampleSparseScan(point_count % 20 == 0 ? "van" : "car", point_count, 1));
  size_t replay_count = 0;
  for (uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    std::vector<const PointCloud*> sequence = {&views[4]};
    while (sequence.size() < 80)
      sequence.push_back(&views[random.SampleIndex(views.size() - seed % 6)]);
    Session original(SampleModel());
    std::vector<SessionPosition> starts;
    for (const PointCloud* view : sequence) {
      const SessionPosition previous = original.replay_start();
      ASSERT_TRUE(AddView(original, *view).ok());
      ASSERT_GE(original.replay_start().chunk_count, previous.chunk_count);
      if (original.replay_start() != previous) starts.push_back(original.replay_start());
    }
    const Verdict expected = original.Finish().value();
    for (const SessionPosition& start : starts) {
      Session replay(SampleModel());
      for (size_t i = start.chunk_count; i < sequence.size(); ++i)
        ASSERT_TRUE(AddView(replay, *sequence[i]).ok());
      Verdict verdict = replay.Finish().value();
      verdict.points_used += start.points_used;
      verdict.points_dropped += start.points_dropped;
      ASSERT_EQ(verdict, expected) << "seed " << seed << ", chunk " << start.chunk_count;
      ++replay_count;
    }
  }
  EXPECT_GE(replay_count, 30);
}

}  // namespace
}  // namespace anyview
