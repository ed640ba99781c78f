#include "core/detect/leveled_sweep.h"

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/detect/scene.h"
#include "tests/core/detect/test_scenes.h"

namespace anyview {
namespace {

std::vector<SceneMesh> MakeRoom(double ceiling_height) {
  return {MakeBlock({{-15, -15, -1}, {15, 15, 0}}),
          MakeBlock({{-15, -15, ceiling_height}, {15, 15, ceiling_height + 1}}),
          MakeBlock({{-15, -15, 0}, {-14, 15, 9}}),
          MakeBlock({{14, -15, 0}, {15, 15, 9}}),
          MakeBlock({{-15, -15, 0}, {15, -14, 9}}),
          MakeBlock({{-15, 14, 0}, {15, 15, 9}})};
}

// Expects one cluster at `object`, which holds its whole height but not the ground.
void ExpectSeparateCluster(const Scene& scene, const SceneMesh& object) {
  const double height = ComputeBounds(object.mesh.vertices).size().z;
  const auto matches = [&](size_t index) {
    const Cluster& cluster = scene.clusters[index];
    return std::abs(cluster.clearance + cluster.box.size.z - height) < 0.35 &&
           cluster.clearance < 0.6;
  };
  EXPECT_EQ(std::ranges::count_if(FindClustersAt(scene, object), matches), 1) << object.label;
}

TEST(LevelSweepTest, FindsTiltAndHeight) {
  Random random(1);
  const std::vector<SceneMesh> street = MakeSampleStreet(random);
  for (const auto& [tilt, height] : {std::pair(0.0, 1.8), {20.0, 6.0}, {45.0, 4.0}}) {
    const Pose pose{{0, 0, height}, MakeQuaternionFromRollPitchYaw(Radians(tilt), 0, 0)};
    const Ground ground =
        LevelSweep(SimulateSweep(street, kTestLidar, pose, random)).value().scene.ground.value();
    // The kerbs allow a plane to tilt by half a degree across the street.
    EXPECT_NEAR(ground.tilt, tilt, 0.7);
    EXPECT_NEAR(ground.height, height, 0.13);
  }
}

TEST(LevelSweepTest, ReportsNoGroundIfItWasRemoved) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    std::vector scene = {MakeRoad()};
    for (const Vec3& position : {Vec3{0, 4, 0}, {7, -4, 0}, {-8, 3, 0}, {12, 9, 0}})
      scene.push_back(PlaceSampleShape("car", position, random.SampleUniform(0, 180), random));
    PointCloud sweep = ScanFromRoof(scene, random);
    std::erase_if(sweep.points, [](const Vec3& p) { return p.z < -1.55; });
    const Scene found = Segment(sweep, {.min_points = 50}).value();
    EXPECT_FALSE(found.ground) << seed;
    EXPECT_EQ(found.pose, Pose{});
    for (const SceneMesh& car : std::span(scene).subspan(1))
      EXPECT_FALSE(FindClustersAt(found, car).empty()) << seed;
  }
}

TEST(LevelSweepTest, FindsTheFloorBelowALowCeiling) {
  Random random(1);
  std::vector<SceneMesh> scene = MakeRoom(2.4);
  const SceneMesh& person = scene.emplace_back(PlaceSampleShape("person", {6, 2, 0}, 0, random));
  // The second sensor looks mostly upward, and sees no floor within 8 m.
  for (const SpinningLidar& lidar : {SpinningLidar{.lowest_beam = -22, .highest_beam = 22},
                                     SpinningLidar{.lowest_beam = -7, .highest_beam = 52}}) {
    const Scene found = Segment(SimulateSweep(scene, lidar, {{0, 0, 1}}, random)).value();
    EXPECT_NEAR(found.ground.value().height, 1, 0.05);
    EXPECT_LT(found.ground.value().tilt, 0.5);
    ExpectSeparateCluster(found, person);
  }
}

TEST(LevelSweepTest, FindsTheGroundAboveMirrorImages) {
  Random random(1);
  const std::vector scene = {MakeRoad(), MakeBlock({{-40, 12, 0}, {40, 13, 8}}),
                             PlaceSampleShape("van", {8, 4, 0}, 30, random)};
  PointCloud sweep = ScanFromRoof(scene, random);
  std::erase_if(sweep.points,
                [&](const Vec3& p) { return p.z < -1.7 && random.SampleBernoulli(0.7); });
  for (const Vec3& p : std::vector(sweep.points)) {
    if (p.z > -1.7 && random.SampleBernoulli(0.5)) sweep.points.push_back({p.x, p.y, -3.6 - p.z});
  }
  const Scene found = Segment(sweep, {.min_points = 50}).value();
  EXPECT_NEAR(found.ground.value().height, 1.8, 0.05);
  ExpectSeparateCluster(found, scene.back());
}

TEST(LevelSweepTest, FollowsRampsUpAndDown) {
  for (const double slope : {0.15, -0.08}) {
    Random random(1);
    SceneMesh ramp = MakeBlock({{10, -40, -1}, {60, 40, 0}});
    SceneMesh van = PlaceSampleShape("van", {18, 6, 0}, 0, random);
    for (SceneMesh* object : {&ramp, &van}) {
      for (Vec3& p : object->mesh.vertices) p.z += slope * (p.x - 10);
    }
    const Scene found =
        Segment(ScanFromRoof({MakeBlock({{-80, -80, -1}, {10, 80, 0}}), ramp, van}, random),
                {.min_points = 50})
            .value();
    EXPECT_EQ(found.clusters.size(), 1) << slope;
    EXPECT_EQ(FindClustersAt(found, van).size(), 1) << slope;
  }
}

TEST(LevelSweepTest, SeparatesObjectsFromACanopyAboveThem) {
  Random random(1);
  const std::vector scene = {MakeRoad(), MakeBlock({{4, -8, 2.8}, {20, 8, 5}}),
                             MakeBlock({{12, -0.2, 0}, {12.4, 0.2, 3}}),
                             PlaceSampleShape("person", {10, -3, 0}, 0, random),
                             PlaceSampleShape("car", {11, 4, 0}, 70, random)};
  const Scene found = Segment(ScanFromRoof(scene, random), {.min_points = 50}).value();
  EXPECT_NEAR(found.ground.value().height, 1.8, 0.05);
  ExpectSeparateCluster(found, scene[3]);
  ExpectSeparateCluster(found, scene[4]);
}

TEST(LevelSweepTest, FlagsAnUpsideDownSweepUnlessAPoseIsGiven) {
  Random random(1);
  const Pose pose{{0, 0, 1.8}, MakeQuaternionFromRollPitchYaw(Radians(180), 0, 0)};
  PointCloud sweep = SimulateSweep(MakeSampleStreet(random),
                                   {.lowest_beam = -15, .highest_beam = 25}, pose, random);
  const LeveledSweep unposed = LevelSweep(sweep).value();
  EXPECT_TRUE(unposed.may_be_upside_down);
  EXPECT_FALSE(unposed.scene.ground);
  sweep.pose = pose;
  const LeveledSweep posed = LevelSweep(sweep).value();
  EXPECT_FALSE(posed.may_be_upside_down);
  EXPECT_NEAR(posed.scene.ground.value().height, 1.8, 0.1);
}

TEST(LevelSweepTest, RejectsMillimetres) {
  Random random(1);
  PointCloud sweep = ScanFromRoof({MakeRoad()}, random);
  for (Vec3& p : sweep.points) p = p * 1000;
  EXPECT_EQ(GetReason(LevelSweep(sweep).status()), "WRONG_SCALE");
}

}  // namespace
}  // namespace anyview
