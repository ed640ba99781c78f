#include "server/capture/session_recorder.h"

#include <gtest/gtest.h>

namespace anyview {
namespace {

// Point i has x = i + 1 and the same intensity.
PointCloud MakeNumberedCloud(size_t point_count) {
  PointCloud cloud;
  for (size_t i = 1; i <= point_count; ++i) {
    cloud.points.push_back({static_cast<double>(i), 0, 0});
    cloud.intensity.push_back(static_cast<float>(i));
  }
  return cloud;
}

TEST(PointReservoirTest, SamplesUniformlyInWorldCoordinates) {
  PointCloud cloud = MakeNumberedCloud(100000);
  cloud.pose = Pose{.position = {0, 5, 0}};
  PointReservoir reservoir;
  for (size_t first = 0; first < cloud.size(); first += 1000)
    reservoir.Add(SliceRows(cloud, first, 1000));
  const PointCloud& sample = reservoir.sample();
  ASSERT_EQ(sample.size(), PointReservoir::kCapacity);
  double mean = 0;
  ForEachReturn(sample, [&](size_t i, const Vec3& point) {
    EXPECT_EQ(point, (Vec3{sample.intensity[i], 5, 0}));
    mean += point.x / PointReservoir::kCapacity;
  });
  EXPECT_NEAR(mean, 50000, 2000);
}

TEST(PointReservoirTest, DropsIntensityUnlessEveryChunkHasIt) {
  PointReservoir reservoir;
  reservoir.Add(MakeNumberedCloud(3));
  reservoir.Add({.points = {{1, 1, 1}}});
  reservoir.Add(MakeNumberedCloud(3));
  EXPECT_EQ(reservoir.sample().size(), 7);
  EXPECT_TRUE(reservoir.sample().intensity.empty());
}

TEST(SessionRecorderTest, KeepsLargestView) {
  ResourceQuota memory({reason::kOutOfMemory}, 1 << 20);
  SessionRecorder recorder(memory);
  for (const size_t point_count : {10, 30, 20}) {
    recorder.Add(MakeNumberedCloud(point_count));
    recorder.EndView();
  }
  EXPECT_EQ(recorder.largest_view().size(), 30);
  recorder.Add(MakeNumberedCloud(20));
  recorder.Add(MakeNumberedCloud(20));
  EXPECT_EQ(recorder.largest_view().size(), 40);
}

TEST(SessionRecorderTest, DiscardsEverythingWhenMemoryIsExhausted) {
  ResourceQuota memory({reason::kOutOfMemory}, 10000);
  SessionRecorder recorder(memory);
  recorder.Add(MakeNumberedCloud(100));
  EXPECT_GE(memory.used(), 100 * sizeof(Vec3));
  recorder.Add(MakeNumberedCloud(1000));
  recorder.Add(MakeNumberedCloud(100));
  EXPECT_EQ(recorder.largest_view().size(), 0);
  EXPECT_EQ(memory.used(), 0);
}

}  // namespace
}  // namespace anyview
