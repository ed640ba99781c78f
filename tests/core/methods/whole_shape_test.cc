#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "core/recognize/session.h"
#include "core/simulate/surface.h"
#include "core/train/augment.h"
#include "tests/support/samples.h"

namespace anyview {
namespace {

class WholeShapeTest : public ::testing::TestWithParam<std::string> {
 protected:
  std::shared_ptr<const Model> model_ = SampleModel(GetParam());
  Random random_{1};
};

PointCloud SampleSurfacePoints(std::string_view label, uint64_t seed, size_t count = 4096) {
  const Mesh mesh = SampleMesh(label, seed);
  return SampleSurface({{.points = mesh.vertices}, mesh.triangles}, count).value();
}

TEST_P(WholeShapeTest, ClassifiesUnseenShapesAtAnyRotationAndScale) {
  int correct_count = 0;
  for (uint64_t seed = 2; seed < 12; ++seed) {
    for (const char* label : {"bus", "car", "person", "van"}) {
      PointCloud cloud = RotateRandomly(SampleSurfacePoints(label, seed), random_);
      const double scale = std::pow(10, random_.SampleUniform(-3, 3));
      for (Vec3& p : cloud.points) p = p * scale;
      correct_count += Classify(model_, cloud).value().label() == label ? 1 : 0;
    }
  }
  EXPECT_GE(correct_count, 36);
}

TEST_P(WholeShapeTest, StreamingHasBoundedMemoryAndThrottledVerdicts) {
  const PointCloud cloud = SampleSurfacePoints("van", 2, 60000);
  Session session(model_);
  int verdict_count = 0;
  const PointCloud shuffled = SelectRows(cloud, random_.SamplePermutation(cloud.size()));
  for (size_t first = 0; first < cloud.size(); first += 100) {
    ASSERT_TRUE(session.Add(SliceRows(shuffled, first, 100)).ok());
    verdict_count += session.ComputeInterimVerdict() ? 1 : 0;
    ASSERT_LT(session.bytes(), 600000);
  }
  EXPECT_EQ(verdict_count, 25);  // At 100 points, and then after each growth by 25%.
  EXPECT_EQ(session.Finish().value(), Classify(model_, cloud).value());
}

TEST_P(WholeShapeTest, ShapesWithEqualEigenvaluesGiveOneVerdictInAnyOrder) {
  std::map<std::string, PointCloud> shapes;
  for (int i = 0; i < 11 * 11 * 11; ++i) {
    const std::array indices = {i / 121 - 5, i / 11 % 11 - 5, i % 11 - 5};
    const Vec3 p{1.0 * indices[0], 1.0 * indices[1], 1.0 * indices[2]};
    const Vec3 offset{20, 0, 0};
    shapes["line"].points.push_back(offset + Vec3{1, 2, 3} * i);
    shapes["plane"].points.push_back(offset + Vec3{p.x, p.y, 0});
    if (std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}) != 5) continue;
    shapes["cube"].points.push_back(offset + p);
    shapes["sphere"].points.push_back(offset + p * (1 / Length(p)));
  }
  for (const auto& [name, cloud] : shapes) {
    const Verdict expected = Classify(model_, cloud).value();
    EXPECT_TRUE(std::isfinite(expected.confidence()) && std::isfinite(expected.familiarity))
        << name;
    for (int trial = 0; trial < 5; ++trial) {
      Session session(model_);
      for (const PointCloud& chunk : ShuffleAndChunk(cloud, random_))
        ASSERT_TRUE(session.Add(chunk).ok());
      EXPECT_EQ(session.Finish().value(), expected) << name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Methods, WholeShapeTest,
                         ::testing::Values(kVhogMethodName, kAnyPoseMethodName),
                         [](const auto& test) { return FormatTestName(test.param); });

}  // namespace
}  // namespace anyview
