#include "core/simulate/surface.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "core/simulate/reasons.h"
#include "tests/core/simulate/test_scenes.h"

namespace anyview {
namespace {

TEST(SurfaceTest, DenseCloudOccludes) {
  Shape shape;
  Random random(1);
  for (int i = 0; i < 40000; ++i)
    shape.cloud.points.push_back(
        {i % 2 == 0 ? 2.0 : 3.0, random.SampleUniform(-1, 1), random.SampleUniform(0, 1)});
  const PointCloud view = ScanWithSeed(BuildSurfaceMesh(shape).value(), 0, {.elevation = 0});
  EXPECT_GE(std::ranges::count_if(view.points, [](const Vec3& p) { return p.x < 2.5; }), 200);
  EXPECT_LE(std::ranges::count_if(view.points, [](const Vec3& p) { return p.x > 2.5; }), 10);
}

TEST(SurfaceTest, RejectsEmptyOversizedAndLowPrecisionShapes) {
  EXPECT_EQ(GetMessage(BuildSurfaceMesh({}).status()), "the shape has no surface to scan");
  const Mesh oversized = MakeWalls({0, 4000});
  EXPECT_TRUE(HasReason(BuildSurfaceMesh({{oversized.vertices}, oversized.triangles}).status(),
                        reason::kWrongScale));
  const Mesh distant = MakeWalls({5e6});
  EXPECT_TRUE(HasReason(
      BuildSurfaceMesh({{.points = distant.vertices, .single_precision = true}, distant.triangles})
          .status(),
      reason::kLowSurfacePrecision));
}

TEST(SurfaceTest, SamplesInProportionToArea) {
  Mesh mesh = MakeWalls({1, 2});
  for (Vec3& p : mesh.vertices) p.z *= p.x > 1.5 ? 3 : 1;
  const PointCloud cloud = SampleSurface({{mesh.vertices}, mesh.triangles}, 4000).value();
  EXPECT_NEAR(std::ranges::count_if(cloud.points, [](const Vec3& p) { return p.x < 1.5; }), 1000,
              90);
}

}  // namespace
}  // namespace anyview
