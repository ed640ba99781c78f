#include "core/io/recording/pose_history.h"

#include <gtest/gtest.h>

#include "core/base/random.h"

namespace anyview {
namespace {

Pose MakeRandomPose(Random& random) {
  const auto sample = [&] { return 6 * random.SampleUniform() - 3; };
  return {{sample(), sample(), sample()},
          MakeQuaternionFromRollPitchYaw(sample(), sample(), sample())};
}

Vec3 ApplyPose(const Pose& pose, const Vec3& point) {
  return Rotation(pose.orientation)(point) + pose.position;
}

TEST(PoseHistoryTest, CompositionAndInversionAgreeWithApplyingPoses) {
  Random random(1);
  for (int i = 0; i < 100; ++i) {
    const Pose outer = MakeRandomPose(random);
    const Pose inner = MakeRandomPose(random);
    const Vec3 point = MakeRandomPose(random).position;
    const Vec3 expected = ApplyPose(outer, ApplyPose(inner, point));
    EXPECT_LT(Length(ApplyPose(ComposePoses(outer, inner), point) - expected), 1e-12);
    EXPECT_LT(Length(ApplyPose(InvertPose(inner), ApplyPose(inner, point)) - point), 1e-12);
  }
}

TEST(PoseHistoryTest, InterpolatesAlongTheShorterArcInAnyOrderOfArrival) {
  PoseHistory history;
  history.AddSample(2, 2, {{4, 0, 0}, MakeQuaternionFromRollPitchYaw(0, 0, Radians(-170))});
  history.AddSample(0, 2, {{0, 0, 0}, MakeQuaternionFromRollPitchYaw(0, 0, Radians(170))});
  EXPECT_LT(Length(ApplyPose(history.ComputePose(1).value(), {1, 0, 0}) - Vec3{1, 0, 0}), 1e-12);
  EXPECT_TRUE(history.IsComplete(2));
  EXPECT_FALSE(history.IsComplete(2.1));
}

TEST(PoseHistoryTest, ExtrapolationIsLimitedAndDoesNotAmplifyJitter) {
  PoseHistory history;
  history.AddSample(0, 0, {{0, 0, 0}});
  history.AddSample(0.999, 1, {{0.9, 0, 0}});
  history.AddSample(1, 1, {{1, 0, 0}});
  EXPECT_NEAR(history.ComputePose(1.5).value().position.x, 1.5, 1e-12);
  EXPECT_FALSE(history.ComputePose(2.1));
  EXPECT_FALSE(history.ComputePose(-1.1));
}

TEST(PoseHistoryTest, DropsOldSamplesAndSurvivesAClockReset) {
  PoseHistory history;
  for (int time = 0; time <= 100; ++time) history.AddSample(time, time, {{1, 0, 0}});
  EXPECT_FALSE(history.ComputePose(50));
  history.AddSample(3, 101, {{7, 0, 0}});
  EXPECT_EQ(history.ComputePose(3).value().position.x, 7);
}

}  // namespace
}  // namespace anyview
