#include "core/simulate/sensor_spec.h"

#include <gtest/gtest.h>

#include <set>

#include "core/simulate/reasons.h"

namespace anyview {
namespace {

TEST(SensorSpecTest, RejectsMixedSensorTypesAndOutOfRangeValues) {
  EXPECT_TRUE(Validate(SensorSpec{.beams = 16}).ok());
  EXPECT_TRUE(
      HasReason(Validate(SensorSpec{.pixel = 0.1, .beams = 16}), reason::kMixedSensorTypes));
  EXPECT_EQ(GetMessage(Validate(SensorSpec{.beams = 0})),
            "sensor.beams must be in [1, 1024], got 0");
}

TEST(SensorSpecTest, RandomizesOnlyUnsetParameters) {
  Random random(1);
  std::set<double> ranges;
  for (int i = 0; i < 20; ++i) {
    const auto mount =
        std::get<MountedLidar>(SensorSpec{.beams = 40}.ResolveRandomly({4, 2, 1.5}, random).sensor);
    EXPECT_EQ(mount.lidar.beams, 40);
    ranges.insert(mount.range);
  }
  EXPECT_EQ(ranges.size(), 20);
}

}  // namespace
}  // namespace anyview
