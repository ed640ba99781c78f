#include "core/evaluate/tracking_metrics.h"

#include <gtest/gtest.h>

namespace anyview {
namespace {

LabeledBox MakeTrackedBox(const std::string& track, double x, size_t point_count = 100,
                          const std::string& label = "car") {
  return {
      .label = label, .box = {{x, 0, 0}, {4, 2, 2}}, .track = track, .point_count = point_count};
}

Track MakeCarTrack(uint64_t id, double x, double speed = 0) {
  return {.id = id, .label = "car", .estimated_box = {{x, 0, 0}}, .velocity = {speed, 0, 0}};
}

class TrackingMetricsTest : public testing::Test {
 protected:
  // Sweeps are one second apart.
  void AddSweep(std::vector<LabeledBox> boxes, const std::vector<Track>& tracks,
                const Pose& pose = {}) {
    scorer_.AddSweep({.info = {.boxes = std::move(boxes)}}, pose, timestamp_++, tracks);
  }

  TrackingScorer scorer_{MakeClassTaxonomy({"car"}), {}};
  double timestamp_ = 0;
};

// The greedy assignment, of id 1 to object a, explains 3 matches. The optimal one explains 4.
TEST_F(TrackingMetricsTest, Idf1UsesTheOptimalAssignment) {
  for (int i = 0; i < 3; ++i) AddSweep({MakeTrackedBox("a", 10)}, {MakeCarTrack(1, 10)});
  for (int i = 0; i < 2; ++i) {
    AddSweep({MakeTrackedBox("a", 10), MakeTrackedBox("b", 20)},
             {MakeCarTrack(2, 10), MakeCarTrack(1, 20)});
  }
  const TrackingMetrics metrics = scorer_.ComputeMetrics()[0];
  EXPECT_EQ(metrics.ComputeIdf1(), 4.0 / 7);
  EXPECT_EQ(metrics.ComputeMota(), 6.0 / 7);
  ASSERT_EQ(metrics.id_switches.size(), 1);
  EXPECT_EQ(metrics.id_switches[0].track, "a");
}

TEST_F(TrackingMetricsTest, SwitchCountsAcrossAMissButNotForBoxesWithoutATrack) {
  AddSweep({MakeTrackedBox("a", 10), MakeTrackedBox("", 20)},
           {MakeCarTrack(1, 10), MakeCarTrack(2, 20)});
  AddSweep({MakeTrackedBox("a", 10), MakeTrackedBox("", 20)}, {MakeCarTrack(3, 20)});
  AddSweep({MakeTrackedBox("a", 10)}, {MakeCarTrack(4, 10)});
  const TrackingMetrics metrics = scorer_.ComputeMetrics()[0];
  EXPECT_EQ(metrics.id_switches.size(), 1);
  EXPECT_EQ(metrics.ComputeMota(), 3.0 / 5);
}

TEST_F(TrackingMetricsTest, OnlyDuplicatesAndTracksOnNothingAreFalsePositives) {
  Track unknown = MakeCarTrack(7, 40);
  unknown.unknown = true;
  AddSweep(
      {MakeTrackedBox("a", 10), MakeTrackedBox("b", 20, 5), MakeTrackedBox("", 30, 9, "ignore")},
      {MakeCarTrack(1, 10), MakeCarTrack(2, 11), MakeCarTrack(3, 20), MakeCarTrack(4, 30),
       MakeCarTrack(5, -10), MakeCarTrack(6, 60), unknown});
  const TrackingMetrics metrics = scorer_.ComputeMetrics()[0];
  EXPECT_EQ(metrics.false_positive_count, 2);
  EXPECT_EQ(metrics.ComputeMota(), -1);
}

TEST_F(TrackingMetricsTest, VelocitiesAreInTheFrameOfTheTracks) {
  // The sensor moves at 3 m/s. Object a keeps its distance from it, and b is parked.
  for (const double x : {0, 3, 6, 9}) {
    AddSweep({MakeTrackedBox("a", 10), MakeTrackedBox("b", 30 - x)},
             {MakeCarTrack(1, 10 + x, 3.5), MakeCarTrack(2, 30, x == 3 ? 1.5 : 0.5)}, {{x, 0, 0}});
  }
  const TrackingMetrics metrics = scorer_.ComputeMetrics()[0];
  EXPECT_EQ(metrics.ComputeMedianVelocityError(), 0.5);
  EXPECT_EQ(metrics.ComputeMovingFraction(), 0.5);
}

}  // namespace
}  // namespace anyview
