#include "core/detect/scene.h"

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/simulate/scan.h"
#include "tests/core/detect/test_scenes.h"
#include "tests/support/samples.h"

namespace anyview {
namespace {

TEST(SegmentTest, FitsHeadingAndCountsNoReturnsInRows) {
  Random random(1);
  PointCloud sweep =
      ScanFromRoof({MakeRoad(), PlaceSampleShape("car", {9, 7, 0}, -20, random)}, random);
  const Scene plain = Segment(sweep, {.min_points = 100}).value();
  ASSERT_EQ(plain.clusters.size(), 1);
  const Box& box = plain.clusters[0].box;
  EXPECT_NEAR(Degrees(box.heading), -20, 3);
  EXPECT_LT(Length(box.centre - Vec3{9, 7, 0.75}), 0.3);
  EXPECT_LT(Length(box.size - Vec3{4.4, 1.8, 1.3}), 0.5);

  sweep.points.insert(sweep.points.begin(),
                      {{}, {std::nan(""), 0, 0}, {1e30, 0, 0}, {0.01, 0.02, 0}});
  const Scene padded = Segment(sweep, {.min_points = 100}).value();
  std::vector<uint32_t> expected_rows = plain.clusters[0].rows;
  for (uint32_t& row : expected_rows) row += 4;
  EXPECT_EQ(padded.clusters.at(0).rows, expected_rows);
  EXPECT_EQ(padded.points_dropped, 4);
}

TEST(SegmentTest, KeepsASideAtAGrazingAngleWhole) {
  Random random(1);
  const SpinningLidar lidar{
      .beams = 32, .lowest_beam = -22, .highest_beam = 22, .angular_step = 0.35};
  const std::vector scene = {MakeRoad(), MakeBlock({{8, 2.3, 0.4}, {22, 4.8, 3.8}})};
  const Scene found = Segment(SimulateSweep(scene, lidar, kRoofPose, random)).value();
  ASSERT_EQ(found.clusters.size(), 1);
  EXPECT_NEAR(found.clusters[0].box.size.x, 14, 1.3);
}

TEST(SegmentTest, SprayDoesNotExtendABox) {
  Random random(1);
  PointCloud sweep =
      ScanFromRoof({MakeRoad(), PlaceSampleShape("car", {7, 3.5, 0}, 0, random)}, random);
  const Box dry = Segment(sweep, {.min_points = 30}).value().clusters.at(0).box;
  for (int i = 0; i < 500; ++i) {
    sweep.points.push_back({random.SampleUniform(1.5, 4.7), random.SampleUniform(2.5, 4.5),
                            random.SampleUniform(-1.7, -0.5)});
  }
  const Scene wet = Segment(sweep, {.min_points = 30}).value();
  ASSERT_EQ(wet.clusters.size(), 1);
  EXPECT_LT(Length(wet.clusters[0].box.size - dry.size), 0.5);
}

TEST(SegmentTest, SeparatesAPersonHalfAMetreFromAVehicle) {
  for (const double range : {8.0, 15.0, 25.0}) {
    int visible_count = 0;
    int separated_count = 0;
    for (uint64_t seed = 0; seed < 30; ++seed) {
      Random random(seed);
      const SceneMesh vehicle = PlaceSampleShape(seed % 2 == 0 ? "car" : "van", {}, 0, random);
      const Vec3 position{random.SampleUniform(-2, 2), 0, 0};
      const double heading = random.SampleUniform(0, 360);
      SceneMesh person = PlaceSampleShape("person", position, heading, random);
      const double person_min_y = ComputeBounds(vehicle.mesh.vertices).max.y + 0.5;
      const double shift = person_min_y - ComputeBounds(person.mesh.vertices).min.y;
      for (Vec3& p : person.mesh.vertices) p.y += shift;
      const Pose pose{YawRotation(Radians(random.SampleUniform(0, 360)))({range, 0, 1.8})};
      const PointCloud sweep =
          SimulateSweep(std::vector{MakeBlock({{-9, -9, -1}, {9, 9, 0}}), vehicle, person},
                        {.highest_beam = 4}, pose, random);
      const auto is_person = [&](const Vec3& p) {
        return p.y + pose.position.y > person_min_y - 0.2 && p.z + pose.position.z > 0.05;
      };
      const auto person_count = std::ranges::count_if(sweep.points, is_person);
      if (person_count < 20) continue;
      ++visible_count;
      const auto has_half_iou = [&](const Cluster& cluster) {
        const auto shared_count = std::ranges::count_if(
            cluster.rows, [&](uint32_t row) { return is_person(sweep.points[row]); });
        return 3 * shared_count >= person_count + std::ssize(cluster.rows);
      };
      separated_count += std::ranges::any_of(Segment(sweep).value().clusters, has_half_iou) ? 1 : 0;
    }
    EXPECT_GT(separated_count, visible_count * 8 / 10) << range;
  }
}

TEST(SegmentTest, FiltersByRegionAndSize) {
  Random random(1);
  const PointCloud sweep = ScanFromRoof({MakeRoad(), PlaceSampleShape("car", {9, 7, 0}, 0, random),
                                         PlaceSampleShape("person", {-6, 2, 0}, 0, random)},
                                        random);
  const auto list_x = [&](Search search) {
    search.min_points = 100;
    const Scene scene = Segment(sweep, search).value();
    std::vector<int64_t> xs(scene.clusters.size());
    for (size_t i = 0; i < xs.size(); ++i) xs[i] = std::lround(scene.clusters[i].box.centre.x);
    return xs;
  };
  EXPECT_THAT(list_x({}), ::testing::ElementsAre(-6, 9));
  EXPECT_THAT(list_x({.region = Bounds{{0, 0, -kInfinity}, {20, 20, kInfinity}}}),
              ::testing::ElementsAre(9));
  EXPECT_THAT(list_x({.min_size = 3}), ::testing::ElementsAre(9));
  EXPECT_THAT(list_x({.max_size = 3}), ::testing::ElementsAre(-6));
  EXPECT_EQ(GetReason(Segment(sweep, {.min_size = 3, .max_size = 2}).status()), "BAD_SEARCH");
  EXPECT_THAT(GetMessage(Segment(sweep, {.region = Bounds{{0, 5, 0}, {1, 4, 1}}}).status()),
              ::testing::HasSubstr("region.min.y (5) must be <= region.max.y (4)"));
}

TEST(BackgroundTest, IgnoresTransientObjects) {
  Random random(1);
  const std::vector empty = {MakeRoad(), MakeBlock({{-20, 10, 0}, {20, 11, 4}}),
                             MakeBlock({{6, 0, 0}, {6.3, 0.3, 5}})};
  std::vector occupied = empty;
  occupied.push_back(PlaceSampleShape("person", {4, 9.55, 0}, 0, random));
  const auto scan = [&](const auto& scene) { return ScanFromRoof(scene, random); };
  const Background background(
      LearnBackground(std::vector{scan(empty), scan(occupied), scan(empty)}));
  EXPECT_TRUE(Segment(scan(empty), {}, background).value().clusters.empty());
  const Scene scene = Segment(scan(occupied), {}, background).value();
  EXPECT_EQ(scene.clusters.size(), 1);
  EXPECT_EQ(FindClustersAt(scene, occupied.back()).size(), 1);
}

TEST(StripGroundTest, RemovesGroundAndKeepsCleanObjectsWhole) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const Mesh mesh = SampleMesh(std::array{"car", "person", "van"}[seed % 3], seed);
    const MountedLidar lidar{.lidar = kTestLidar,
                             .range = random.SampleUniform(7, 15),
                             .height = random.SampleUniform(1.5, 4)};
    const double azimuth = random.SampleUniform(0, 360);
    const PointCloud clean = ScanMesh(mesh, azimuth, {lidar}, random);
    const PointCloud stripped =
        StripGround(ScanMesh(mesh, azimuth, {.sensor = lidar, .ground_margin = 2}, random));
    EXPECT_GT(ComputeBounds(TransformToWorld(stripped).points).min.z, 0.05) << seed;
    EXPECT_GT(stripped.size(), clean.size() * 8 / 10) << seed;
    EXPECT_GT(StripGround(clean).size(), clean.size() * 8 / 10) << seed;
  }
}

}  // namespace
}  // namespace anyview
