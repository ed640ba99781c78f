#include "core/simulate/world/world.h"

#include <gmock/gmock.h>

#include <set>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/simulate/world/ray_caster.h"

namespace anyview::world {
namespace {

using testing::HasSubstr;

WorldOptions MakeCoarseOptions() {
  return {.lidar = Lidar{.beam_elevations = MakeUniformElevations(16, -25, 5), .azimuth_step = 1}};
}

// Returns the distance by which `point` is outside the footprint or above the top of `box`.
double ComputeBoxExcess(const Box& box, const Vec3& point) {
  const auto& [center, size, heading] = box;
  const Vec3 local =
      Rotation(MakeQuaternionFromRollPitchYaw(0, 0, heading)).ApplyInverse(point - center);
  return std::max(
      {std::abs(local.x) - size.x / 2, std::abs(local.y) - size.y / 2, local.z - size.z / 2});
}

TEST(WorldTest, DependsOnlyOnTheSeed) {
  std::vector<SimulatedSweep> sweeps(6);
  Execution{.threads = 3}.ForEach("", 6, [&](size_t i) { sweeps[i] = SimulateSweep({}, i % 3); });
  for (size_t i = 0; i < 3; ++i) {
    EXPECT_TRUE(sweeps[i].cloud.points == sweeps[i + 3].cloud.points);
    EXPECT_TRUE(sweeps[i].cloud.points != sweeps[i + 1].cloud.points);
  }
}

TEST(WorldTest, BoxesContainTheirPointsForRandomSensors) {
  for (uint64_t seed = 0; seed < 16; ++seed) {
    const SimulatedSweep sweep = SimulateSweep({}, seed);
    ASSERT_EQ(sweep.point_instances.size(), sweep.cloud.size());
    EXPECT_GT(sweep.cloud.size(), 1000);
    const Rotation rotation(sweep.pose.orientation);
    for (size_t i = 0; i < sweep.cloud.size(); i += 37) {
      const Vec3& point = sweep.cloud.points[i];
      ASSERT_TRUE(IsReturn(point));
      if (sweep.point_instances[i] < 0) continue;
      // The tolerance covers mixed returns, range noise, divergence and calibration errors.
      ASSERT_LT(ComputeBoxExcess(sweep.instances[sweep.point_instances[i]].box,
                                 rotation(point) + sweep.pose.position),
                0.35 + 0.01 * Length(point));
    }
  }
}

TEST(WorldTest, ShowsEveryKindExceptTheExcluded) {
  WorldOptions options = MakeCoarseOptions();
  options.excluded_kinds = {Kind::kPole, Kind::kCar};
  std::set<size_t> visible_kinds;
  for (uint64_t seed = 0; seed < 150; ++seed) {
    for (const Instance& instance : SimulateSweep(options, seed).instances) {
      if (instance.point_count > 0) visible_kinds.insert(instance.kind);
    }
  }
  EXPECT_EQ(visible_kinds.size(), kKindCount - 2);
  for (const Kind kind : options.excluded_kinds)
    EXPECT_FALSE(visible_kinds.contains(static_cast<size_t>(kind)));
}

TEST(WorldTest, MovesInstancesAtTheirVelocities) {
  WorldOptions options = MakeCoarseOptions();
  options.layout = Layout::kStreet;
  options.duration = 2;
  const auto scene = GenerateScene(options, 3);
  const SimulatedSweep first = RenderSweep(*scene, 0);
  const SimulatedSweep last = RenderSweep(*scene, 2);
  ASSERT_EQ(first.instances.size(), last.instances.size());
  size_t moving_count = 0;
  for (size_t i = 0; i < first.instances.size(); ++i) {
    const auto& [start, start_size, start_heading] = first.instances[i].box;
    const auto& [end, end_size, end_heading] = last.instances[i].box;
    const Vec3 error = end - start - first.instances[i].velocity * 2;
    EXPECT_LT(std::hypot(error.x, error.y), 0.4);
    moving_count += Length(first.instances[i].velocity) > 0.5 ? 1 : 0;
  }
  EXPECT_GT(moving_count, 3);
}

TEST(WorldTest, ScansTheTrianglesOfAMeshKind) {
  Mesh wedge;
  AddPrism(wedge, {{0, 0, 0}, {3, 0, 0}, {0, 0, 2}}, {0, 1, 0});
  WorldOptions options = MakeCoarseOptions();
  options.layout = Layout::kYard;
  options.mesh_kinds = {{"wedge", MeshBvh::Create(wedge).value()}};
  const MeshBvh& bvh = *options.mesh_kinds[0].mesh;
  EXPECT_NEAR(bvh.Intersect({0.5, 0.1, 5}, {0, 0, -1}, 100), 5.5, 1e-9);
  EXPECT_EQ(bvh.Intersect({0.5, 5, 0.5}, {0, -1, 0}, 100), 100);
  size_t point_count = 0;
  for (const Instance& instance : SimulateSweep(options, 2).instances) {
    if (GetKindInfo(options, instance.kind).name != "wedge") continue;
    EXPECT_NEAR(instance.box.size.x, 3, 0.16);
    point_count += instance.point_count;
  }
  EXPECT_GT(point_count, 20);
}

TEST(WorldTest, RejectsInvalidOptions) {
  EXPECT_TRUE(Validate(MakeCoarseOptions()).ok());
  EXPECT_THAT(GetMessage(Validate(WorldOptions{.sensor_height = -1})), HasSubstr("sensor_height"));
  EXPECT_THAT(GetMessage(Validate(WorldOptions{.rain = std::nan("")})), HasSubstr("rain"));
  EXPECT_THAT(GetMessage(Validate(WorldOptions{.lidar = Lidar{}})), HasSubstr("beam_elevations"));
  EXPECT_THAT(GetMessage(MeshBvh::Create({}).status()), HasSubstr("no triangles"));
}

// Angular culling must lose no ray, wherever the solid is: behind, above or around the z axis.
TEST(RayCasterTest, AgreesWithTheAnalyticSphereIntersection) {
  Sampler random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const Lidar lidar{.pattern = static_cast<ScanPattern>(trial % 3),
                      .beam_elevations = MakeUniformElevations(24, -80, 80),
                      .azimuth_step = 4,
                      .ray_count = 2000,
                      .divergence = 0};
    const RayGrid grid = GenerateRays(lidar, random, random);
    const Vec3 center{random(-3, 3), random(-3, 3), random(-3, 3)};
    const double radius = Length(center) * random(0.1, 0.55);
    Body body;
    body.AddCentered({}, {radius, radius, radius}, kMatte, kEllipsoid).Rotate(trial, 2, 3);
    RayCaster caster(lidar, grid, {}, random);
    caster.CastBody(body, center, Rotation(Quaternion{}), 0);
    for (size_t i = 0; i < grid.rays.size(); ++i) {
      const double along = Dot({grid.rays[i].x, grid.rays[i].y, grid.rays[i].z}, center);
      const double discriminant = along * along - Dot(center, center) + radius * radius;
      if (std::abs(discriminant) < 1e-3) continue;
      const bool is_hit = along > 0 && discriminant > 0;
      ASSERT_NEAR(caster.hits()[i].range,
                  is_hit ? along - std::sqrt(discriminant) : lidar.max_range, 1e-3);
    }
  }
}

TEST(RayCasterTest, GroundHitsLieOnTheHeightField) {
  Sampler random(2);
  Ground ground;
  ground.Randomize(random);
  ground.SetSurface({{-100, 100}, {-4, 4}}, Surface::kRoad);
  const Lidar lidar{.beam_elevations = MakeUniformElevations(16, -30, -8), .azimuth_step = 2};
  const RayGrid grid = GenerateRays(lidar, random, random);
  const Vec3 sensor{0, 0, ground.GetHeight(0, 0) + 1.8};
  RayCaster caster(lidar, grid, {.position = sensor}, random);
  caster.CastGround(ground, 0.1F, kGroundPoint);
  for (size_t i = 0; i < grid.rays.size(); ++i) {
    const RayGrid::Ray& ray = grid.rays[i];
    const Vec3 point = sensor + Vec3{ray.x, ray.y, ray.z} * caster.hits()[i].range;
    const bool is_kerb_face = std::abs(std::abs(point.y) - 4) < 0.02;
    ASSERT_NEAR(point.z, ground.GetHeight(point.x, point.y), is_kerb_face ? 0.22 : 0.03);
  }
}

}  // namespace
}  // namespace anyview::world
