#include "core/detect/region.h"

#include <gtest/gtest.h>

#include "core/base/random.h"

namespace anyview {
namespace {

Box SampleTestBox(Random& random) {
  return NormalizeBox(
      {{random.SampleUniform(-9, 9), random.SampleUniform(-9, 9), random.SampleUniform(-2, 2)},
       {random.SampleUniform(3, 9), random.SampleUniform(0.3, 2), random.SampleUniform(1, 3)},
       random.SampleUniform(-4, 4)});
}

TEST(RegionFrameTest, DecodesWhatItEncodesInEveryQuadrant) {
  Random random(1);
  for (int i = 0; i < 100; ++i) {
    const RegionFrame frame(SampleTestBox(random), -1.7);
    const Box box = SampleTestBox(random);
    const Box decoded = frame.DecodeBox(frame.EncodeBox(box));
    EXPECT_GT(ComputeFootprintIou(box, decoded), 0.999);
    EXPECT_NEAR(decoded.centre.z, box.centre.z, 1e-5);
    EXPECT_NEAR(decoded.size.z, box.size.z, 1e-5);
    EXPECT_LE(std::max(frame.ToLocal({}).x, frame.ToLocal({}).y), 0);
  }
}

TEST(DepthImageTest, KeepsTheNearestReturnOfEachDirection) {
  Random random(1);
  for (int i = 0; i < 100; ++i) {
    const double azimuth = random.SampleUniform(-3.14, 3.14);
    const Vec3 near = YawRotation(azimuth)({10, 0, random.SampleUniform(-8, 4)});
    const auto to_point = [](const Vec3& p) {
      return LeveledPoint{static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z),
                          0};
    };
    const LeveledPoint point = to_point(near);
    const DepthImage image(std::vector{to_point(near * 2), point});
    const DepthImage::Ray ray =
        image
            .GetRay(static_cast<int>(DepthImage::ComputeColumn(point.x, point.y)),
                    static_cast<int>(DepthImage::ComputeRow(point.z / 10)))
            .value();
    EXPECT_LT(Length(Vec3{ray.x, ray.y, ray.slope} * ray.range - near), 0.02);
  }
}

}  // namespace
}  // namespace anyview
