#include <gtest/gtest.h>

#include "core/recognize/session.h"
#include "core/train/arrival.h"
#include "tests/support/samples.h"

namespace anyview {
namespace {

TEST(UprightTrainerTest, ClassifiesUnseenObjectsAtAnyPosition) {
  for (const std::string label : {"bus", "car", "person", "van"}) {
    for (uint64_t seed = 10; seed < 15; ++seed) {
      PointCloud cloud{.points = SampleScan(label, seed).points};
      EXPECT_EQ(Classify(SampleModel(), cloud).value().label(), label);
      cloud.origin = {5e6 + 0.013, -4e5, 300};
      EXPECT_EQ(Classify(SampleModel(), cloud).value().label(), label);
    }
  }
}

TEST(UprightTrainerTest, LearnsAClassFromOneExampleAmongMany) {
  std::vector<Example> examples = SampleScanExamples("car", 80);
  examples.push_back(SampleScanExamples("person", 1)[0]);
  const auto model = std::make_shared<Model>(TrainOn(examples, {.calibrate = false}).value());
  for (const char* label : {"car", "person"})
    EXPECT_EQ(Classify(model, SampleScan(label, 99)).value().label(), label);
}

TEST(UprightTrainerTest, UniformNoiseIsUnknown) {
  Random random(1);
  for (const size_t point_count : {100, 500, 5000}) {
    PointCloud noise{.points = std::vector<Vec3>(point_count)};
    for (Vec3& p : noise.points)
      p = {random.SampleUniform(0, 3), random.SampleUniform(0, 3), random.SampleUniform(0, 3)};
    EXPECT_TRUE(Classify(SampleModel(), noise).value().unknown) << point_count;
  }
}

TEST(UprightTrainerTest, OpenViewsSettleEarlyOnTheFinalLabel) {
  constexpr size_t kScanCount = 40;
  for (const ArrivalPattern pattern :
       {ArrivalPattern::kRandom, ArrivalPattern::kRecorded, ArrivalPattern::kSortedBeams}) {
    SCOPED_TRACE(static_cast<int>(pattern));
    size_t settled_count = 0;
    size_t wrong_count = 0;
    for (size_t seed = 0; seed < kScanCount; ++seed) {
      Random random(seed);
      const PointCloud scan = SampleScan(SampleModel()->classes[seed % 4].label, 100 + seed);
      const PointCloud cloud = SelectRows(scan, SampleArrivalOrder(scan, pattern, 0.025, random));
      const size_t chunk_size = cloud.size() / 10;
      Session session(SampleModel());
      for (size_t i = 0; i < 9; ++i) {
        ASSERT_TRUE(session.Add(SliceRows(cloud, i * chunk_size, chunk_size)).ok());
        const std::optional<Verdict> verdict = session.ComputeInterimVerdict();
        if (!verdict || !verdict->settled) continue;
        ++settled_count;
        wrong_count += verdict->label() == Classify(SampleModel(), cloud).value().label() ? 0 : 1;
        break;
      }
    }
    EXPECT_GE(settled_count, pattern == ArrivalPattern::kSortedBeams ? 1 : kScanCount / 2);
    EXPECT_LE(wrong_count, 1);
  }
}

}  // namespace
}  // namespace anyview
