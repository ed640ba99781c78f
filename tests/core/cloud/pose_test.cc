#include "core/cloud/pose.h"

#include <gtest/gtest.h>

#include "core/base/errors.h"

namespace anyview {
namespace {

TEST(RotationTest, AppliesRollThenPitchThenYaw) {
  const Rotation roll_yaw(MakeQuaternionFromRollPitchYaw(Radians(90), 0, Radians(90)));
  EXPECT_LT(Length(roll_yaw({1, 2, 3}) - Vec3{3, 1, 2}), 1e-12);
  const Rotation pitch_yaw(MakeQuaternionFromRollPitchYaw(0, Radians(90), Radians(90)));
  EXPECT_LT(Length(pitch_yaw({1, 2, 3}) - Vec3{-2, 3, -1}), 1e-12);
}

TEST(RotationTest, NormalizesQuaternionAndInverts) {
  const Rotation rotation({1, -2, 3, 4});
  const Vec3 point{2, 3, 6};
  EXPECT_NEAR(Length(rotation(point)), 7, 1e-12);
  EXPECT_GT(Length(rotation(point) - point), 1);
  EXPECT_LT(Length(rotation.ApplyInverse(rotation(point)) - point), 1e-12);
}

TEST(PoseTest, ValidateRequiresFinitePositionAndUnitQuaternion) {
  EXPECT_TRUE(Validate(Pose{.orientation = {.w = 1.009}}).ok());
  for (const Pose& pose : {Pose{.position = {kInfinity, 0, 0}}, Pose{.orientation = {.w = 1.02}},
                           Pose{.orientation = {.w = 0}}, Pose{.orientation = {.x = NAN}}}) {
    EXPECT_EQ(GetReason(Validate(pose)), "BAD_POSE");
  }
}

}  // namespace
}  // namespace anyview
