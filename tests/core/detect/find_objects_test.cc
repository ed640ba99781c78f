#include "core/detect/find_objects.h"

#include <gmock/gmock.h>

#include <set>

#include "core/base/errors.h"
#include "tests/core/detect/test_scenes.h"
#include "tests/support/samples.h"
#include "tests/support/targets.h"

namespace anyview {
namespace {

std::vector<std::string> ListKnownLabels(const Findings& findings) {
  std::vector<std::string> labels;
  for (const Verdict& verdict : findings.verdicts) {
    if (!verdict.unknown) labels.push_back(verdict.label());
  }
  return labels;
}

TEST(FindObjectsTest, ClassifiesEveryClusterWithoutADetector) {
  Random random(1);
  const std::vector<SceneMesh> street = MakeSampleStreet(random);
  const PointCloud sweep =
      SimulateSweep(street, {.beams = 128, .lowest_beam = -45, .highest_beam = 25},
                    {{0, 0, 6}, MakeQuaternionFromRollPitchYaw(0, Radians(20), 0)}, random);
  const Findings findings = FindObjects(SampleModel(), sweep, {.min_points = 60}).value();
  for (const SceneMesh& object : street) {
    if (!std::set<std::string_view>{"bus", "car", "person", "van"}.contains(object.label)) continue;
    const std::vector<size_t> indices = FindClustersAt(findings.scene, object);
    ASSERT_EQ(indices.size(), 1) << object.label;
    EXPECT_EQ(findings.verdicts[indices[0]].label(), object.label);
  }
  for (size_t i = 0; i < findings.verdicts.size(); ++i) {
    const bool is_wall = std::abs(findings.scene.clusters[i].box.centre.y) > 12;
    EXPECT_TRUE(!is_wall || findings.verdicts[i].unknown);
  }
}

TEST(FindObjectsTest, RejectsClutterAndEstimatesTheHiddenPartOfABox) {
  Random random(1);
  // Only the rear of the car is visible.
  const std::vector scene = {MakeRoad(), PlaceSampleShape("car", {16, 0, 0}, 0, random),
                             PlaceSampleShape("person", {-6, 5, 0}, 0, random),
                             MakeBlock({{5, 6, 0}, {5.25, 6.25, 5}}),
                             MakeBlock({{-20, -10, 0}, {20, -9.7, 3}})};
  const Findings findings = FindObjects(LoadRoadModel(), ScanFromRoof(scene, random)).value();
  EXPECT_THAT(ListKnownLabels(findings), ::testing::ElementsAre("pedestrian", "car"));
  const size_t car = FindClustersAt(findings.scene, scene[1]).at(0);
  const Cluster& cluster = findings.scene.clusters[car];
  const Box truth{{16, 0, 0.7}, ComputeBounds(scene[1].mesh.vertices).size()};
  EXPECT_LT(ComputeFootprintIou(cluster.box, truth), 0.65);
  EXPECT_GT(ComputeFootprintIou(cluster.estimated_box, truth), 0.7);
  EXPECT_GT(cluster.detection_score, 0.5);
  EXPECT_EQ(findings.verdicts[FindClustersAt(findings.scene, scene[3]).at(0)].unknown_reason,
            UnknownReason::kClutter);
}

TEST(FindObjectsTest, DoesNotDependOnPointOrderOrInstructionSet) {
  Random random(1);
  const PointCloud sweep = ScanFromRoof(MakeSampleStreet(random), random);
  const std::shared_ptr<const Model> model = LoadRoadModel();
  const Findings expected = FindObjects(model, sweep).value();
  ASSERT_GE(ListKnownLabels(expected).size(), 4);
  std::set<uint32_t> assigned_rows;
  for (const Cluster& cluster : expected.scene.clusters)
    EXPECT_TRUE(std::ranges::all_of(
        cluster.rows, [&](uint32_t row) { return assigned_rows.insert(row).second; }));

  ForEachTarget([&] {
    const std::vector<size_t> order = random.SamplePermutation(sweep.size());
    Findings actual = FindObjects(model, SelectRows(sweep, order)).value();
    for (Cluster& cluster : actual.scene.clusters) {
      for (uint32_t& row : cluster.rows) row = order[row];
      Sort(cluster.rows);
    }
    EXPECT_EQ(actual.scene.ground, expected.scene.ground);
    EXPECT_TRUE(actual.scene.clusters == expected.scene.clusters);
    EXPECT_EQ(actual.verdicts, expected.verdicts);
  });
}

TEST(FindObjectsTest, HandlesNoPointsBareGroundAndOneWall) {
  for (const std::shared_ptr<const Model>& model : {SampleModel(), LoadRoadModel()}) {
    Random random(1);
    const Findings empty = FindObjects(model, {}).value();
    EXPECT_TRUE(empty.verdicts.empty() && !empty.scene.ground);
    const Findings bare = FindObjects(model, ScanFromRoof({MakeRoad()}, random)).value();
    EXPECT_TRUE(bare.verdicts.empty() && bare.scene.ground);
    const PointCloud wall = ScanFromRoof({MakeBlock({{10, -30, -20}, {11, 30, 20}})}, random);
    const Findings found = FindObjects(model, wall).value();
    EXPECT_FALSE(found.scene.ground);
    EXPECT_GT(found.scene.clusters.at(0).rows.size(), wall.size() * 9 / 10);
    EXPECT_THAT(ListKnownLabels(found), ::testing::IsEmpty());
  }
}

TEST(FindObjectsTest, MarksTheSensorMountAndUpsideDownSweepsUnknown) {
  for (const std::shared_ptr<const Model>& model : {SampleModel(), LoadRoadModel()}) {
    Random random(1);
    const PointCloud on_van =
        SimulateSweep(std::vector{MakeRoad(), MakeBlock({{-2, -0.9, 0.3}, {1.5, 0.9, 1.5}})},
                      kTestLidar, kRoofPose, random);
    const Findings mount = FindObjects(model, on_van).value();
    ASSERT_FALSE(mount.verdicts.empty());
    EXPECT_THAT(mount.verdicts, ::testing::Each(::testing::Field(&Verdict::unknown_reason,
                                                                 UnknownReason::kSensorMount)));

    PointCloud flipped = ScanFromRoof(MakeSampleStreet(random), random);
    for (Vec3& p : flipped.points) p = {p.x, -p.y, -p.z};
    const Findings inverted = FindObjects(model, flipped).value();
    EXPECT_THAT(ListKnownLabels(inverted), ::testing::IsEmpty());
    EXPECT_THAT(inverted.verdicts, ::testing::Contains(::testing::Field(
                                       &Verdict::unknown_reason, UnknownReason::kUpsideDown)));
  }
}

TEST(FindObjectsTest, ReportsLowPrecisionAndCancellation) {
  for (const std::shared_ptr<const Model>& model : {SampleModel(), LoadRoadModel()}) {
    Random random(1);
    PointCloud sweep = ScanFromRoof(MakeSampleStreet(random), random);
    EXPECT_EQ(GetReason(FindObjects(model, sweep, {}, {}, [] { return true; }).status()),
              "CANCELLED");
    for (Vec3& p : sweep.points) p.x += 150000;
    sweep.single_precision = false;
    EXPECT_THAT(ListKnownLabels(FindObjects(model, sweep).value()), ::testing::Contains("car"));
    RoundToFloats(sweep);
    EXPECT_EQ(GetReason(FindObjects(model, sweep).status()), "LOW_PRECISION");
  }
}

}  // namespace
}  // namespace anyview
