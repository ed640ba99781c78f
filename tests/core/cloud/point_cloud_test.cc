#include "core/cloud/point_cloud.h"

#include <gmock/gmock.h>

#include "core/base/errors.h"

namespace anyview {
namespace {

using testing::ElementsAre;

TEST(PointCloudTest, ValidateReportsReason) {
  EXPECT_TRUE(Validate(PointCloud{.points = {{1, 2, 3}}, .intensity = {1}}).ok());
  EXPECT_EQ(GetReason(Validate(PointCloud{.intensity = {1}})), "BAD_LAYOUT");
  EXPECT_EQ(GetReason(Validate(PointCloud{.origin = {NAN, 0, 0}})), "BAD_POSE");
  EXPECT_EQ(GetReason(Validate(PointCloud{.pose = Pose{.orientation = {.w = 2}}})), "BAD_POSE");
}

TEST(PointCloudTest, TransformToWorldAppliesOriginThenPoseAndDropsNoReturns) {
  const Pose half_turn{.position = {100, 0, 0}, .orientation = {0, 0, 1, 0}};
  const PointCloud world = TransformToWorld({.points = {{0, 0, 0}, {1, 2, 3}, {NAN, 1, 1}},
                                             .intensity = {7, 8, 9},
                                             .origin = {10, 0, 0},
                                             .pose = half_turn});
  EXPECT_THAT(world.points, ElementsAre(Vec3{89, -2, 3}));
  EXPECT_THAT(world.intensity, ElementsAre(8));
  EXPECT_EQ(world.pose.value().position, half_turn.position);
  EXPECT_EQ(TransformToWorld(world).points, world.points);
}

TEST(PointCloudTest, RowSubsetsPreserveIntensityAndFrame) {
  const PointCloud cloud{
      .points = {{1, 0, 0}, {2, 0, 0}, {3, 0, 0}}, .intensity = {1, 2, 3}, .origin = {5, 5, 5}};
  EXPECT_THAT(SliceRows(cloud, 1, SIZE_MAX).intensity, ElementsAre(2, 3));
  EXPECT_EQ(SliceRows(cloud, 9, 1).size(), 0);
  const PointCloud selection = SelectRows(cloud, std::vector<size_t>{2, 0});
  EXPECT_THAT(selection.points, ElementsAre(cloud.points[2], cloud.points[0]));
  EXPECT_THAT(selection.intensity, ElementsAre(3, 1));
  EXPECT_EQ(selection.origin, cloud.origin);
}

TEST(PointCloudTest, LowPrecisionIsReportedOnlyForFloat32) {
  PointCloud cloud{.points = {{0.1, 0.1, 0.1}, {4e6, 0, 0}}};
  EXPECT_EQ(CountLowPrecisionPoints(cloud, 0.1), 0);
  EXPECT_EQ(ComputeFloatSpacing(cloud), 0);
  RoundToFloats(cloud);
  EXPECT_EQ(cloud.points[0], (Vec3{0.1F, 0.1F, 0.1F}));
  EXPECT_EQ(CountLowPrecisionPoints(cloud, 0.1), 1);
  const double spacing = ComputeFloatSpacing(SliceRows(cloud, 1, 1));
  EXPECT_EQ(GetReason(CheckFloatSpacing(spacing, 2)), "LOW_PRECISION");
  EXPECT_TRUE(CheckFloatSpacing(spacing, 100).ok());
}

TEST(PointCloudTest, BoundsIgnoreNonFinitePoints) {
  const Bounds bounds = ComputeBounds(std::vector<Vec3>{{1, 5, 0}, {kInfinity, 9, 9}, {-1, 2, 3}});
  EXPECT_EQ(bounds.min, (Vec3{-1, 2, 0}));
  EXPECT_EQ(bounds.max, (Vec3{1, 5, 3}));
  EXPECT_TRUE(ComputeBounds({}).empty());
}

}  // namespace
}  // namespace anyview
