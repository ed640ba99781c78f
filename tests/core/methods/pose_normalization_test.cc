#include "core/methods/common/pose_normalization.h"

#include <gtest/gtest.h>

#include <cmath>

#include "core/base/random.h"
#include "core/cloud/pose.h"

namespace anyview {
namespace {

std::vector<Vec3> NormalizePose(const std::vector<Vec3>& points) {
  std::vector<Vec3> normalized = NormalizeShape(points).points;
  const Frame frame = ComputePrincipalFrame(normalized);
  for (Vec3& p : normalized) p = TransformToFrame(frame, p);
  return normalized;
}

TEST(PoseNormalizationTest, IsInvariantToSimilarityTransformsOfASkewedShape) {
  Random random(1);
  std::vector<Vec3> points(500);
  const auto sample_skewed = [&](double size) {
    return size * std::pow(random.SampleUniform(), 3);
  };
  for (Vec3& p : points) p = {sample_skewed(1), sample_skewed(2), sample_skewed(4)};
  const std::vector<Vec3> expected = NormalizePose(points);
  for (int trial = 0; trial < 20; ++trial) {
    const Rotation rotate(Quaternion{random.SampleNormal(1), random.SampleNormal(1),
                                     random.SampleNormal(1), random.SampleNormal(1)});
    for (Vec3& p : points) p = rotate(p) * 1.5 + Vec3{3, 2, 1};
    const std::vector<Vec3> actual = NormalizePose(points);
    ASSERT_EQ(actual.size(), expected.size());
    for (size_t i = 0; i < actual.size(); ++i) ASSERT_LT(Length(actual[i] - expected[i]), 1e-6);
  }
}

}  // namespace
}  // namespace anyview
