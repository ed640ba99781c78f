#include "wire/compact_points.h"

#include <gtest/gtest.h>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "wire/conversions.h"

namespace anyview {
namespace {

TEST(CompactPointsTest, KeepsRowOrderWithinOneCentimeter) {
  Random random(1);
  for (size_t count = 0; count < 200; ++count) {
    const double scale = std::pow(10, random.SampleUniform(-2, 4));
    std::vector<Vec3> points(count);
    for (Vec3& p : points) {
      p = Vec3{random.SampleUniform(-1, 1), random.SampleUniform(-1, 1),
               random.SampleUniform(-1, 1)} *
          scale;
      if (random.SampleBernoulli(0.2)) p = random.SampleBernoulli(0.5) ? Vec3{} : Vec3{1, NAN, 1};
    }
    v1::CompactPoints message;
    ASSERT_TRUE(EncodeCompactPoints(points, message));
    const std::vector<Vec3> decoded = DecodeCompactPoints(message).value();
    ASSERT_EQ(decoded.size(), count);
    for (size_t i = 0; i < count; ++i) {
      if (IsReturn(points[i])) {
        ASSERT_LT(Length(decoded[i] - points[i]), 0.0087);
      } else {
        ASSERT_EQ(decoded[i], Vec3{});
      }
    }
  }
}

TEST(CompactPointsTest, DecodesTheDocumentedFormat) {
  // Groups 1, 0; x -1, 0; y 0, 0; z 0, 3. The differences' zigzag codes are 2 1 1 2 0 0 0 6.
  v1::CompactPoints message;
  message.set_count(2);
  message.set_widths("\x03");
  message.set_data(std::string("\x4a\x04\xc0", 3));
  const std::vector<Vec3> points = DecodeCompactPoints(message).value();
  EXPECT_LT(Length(points.at(0) - Vec3{0, 0, 0.03}), 1e-12);
  EXPECT_LT(Length(points.at(1) - Vec3{-0.01, 0, 0}), 1e-12);
}

TEST(CompactPointsTest, KeepsIntensityAndFrameAndFallsBackToExactEncoding) {
  PointCloud cloud{.points = {{1, 2, 3}, {4, 5, 6}},
                   .intensity = {7, 8},
                   .origin = {9, 9, 9},
                   .pose = Pose{.position = {1, 1, 1}}};
  for (const double x : {1.0, 500'000.001}) {
    cloud.points[0].x = x;
    v1::Points message;
    ToMessage(cloud, message, true, PointEncoding::kCompact);
    EXPECT_EQ(message.has_compact(), x == 1);
    EXPECT_EQ(GetPointCount(message), 2);
    const PointCloud decoded = FromMessage(message).value();
    EXPECT_EQ(decoded.points[0].x, x);
    EXPECT_EQ(decoded.intensity, cloud.intensity);
    EXPECT_EQ(decoded.origin, cloud.origin);
    EXPECT_EQ(decoded.pose, cloud.pose);
  }
}

TEST(CompactPointsTest, RejectsInconsistentMessages) {
  v1::Points valid;
  ToMessage({.points = {{1, 2, 3}, {4, 5, 6}}}, valid, true, PointEncoding::kCompact);
  const auto get_reason = [&](void (*modify)(v1::Points&)) {
    v1::Points message = valid;
    modify(message);
    return GetReason(FromMessage(message).status());
  };
  EXPECT_EQ(get_reason([](v1::Points& m) { m.mutable_compact()->set_count(1000); }), "BAD_LAYOUT");
  EXPECT_EQ(get_reason([](v1::Points& m) { m.mutable_compact()->set_count(-1); }), "TOO_LARGE");
  EXPECT_EQ(get_reason([](v1::Points& m) { m.mutable_compact()->set_data("a"); }), "BAD_LAYOUT");
  EXPECT_EQ(get_reason([](v1::Points& m) { m.add_xyz(1); }), "BAD_LAYOUT");
  EXPECT_EQ(get_reason([](v1::Points& m) { m.mutable_raw(); }), "BAD_LAYOUT");
}

}  // namespace
}  // namespace anyview
