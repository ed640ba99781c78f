#include "core/cloud/box.h"

#include <gtest/gtest.h>

namespace anyview {
namespace {

TEST(BoxTest, ComputesFootprintOverlap) {
  const Box square{{5, 5, 0}, {2, 2, 1}};
  EXPECT_NEAR(ComputeFootprintIou(square, square), 1, 1e-12);
  EXPECT_NEAR(ComputeFootprintOverlap(square, {{6, 6.5, 9}, {2, 2, 1}}), 0.5, 1e-12);
  EXPECT_EQ(ComputeFootprintOverlap(square, {{7.1, 5, 0}, {2, 2, 1}}), 0);
  // Two concentric squares at 45 degrees intersect in a regular octagon.
  EXPECT_NEAR(ComputeFootprintOverlap(square, {square.centre, square.size, Radians(45)}),
              8 * (std::sqrt(2) - 1), 1e-12);
}

TEST(BoxTest, TransformsAndNormalizes) {
  const Box moved = TransformBox({{1, 0, 0}, {4, 2, 1}, Radians(30)},
                                 {{0, 0, 2}, MakeQuaternionFromRollPitchYaw(0, 0, Radians(90))});
  EXPECT_LT(Length(moved.centre - Vec3{0, 1, 2}), 1e-12);
  EXPECT_NEAR(Degrees(moved.heading), -60, 1e-9);
  const Box wide = NormalizeBox({{}, {1, 3, 1}, Radians(10)});
  EXPECT_EQ(wide.size, (Vec3{3, 1, 1}));
  EXPECT_NEAR(Degrees(wide.heading), -80, 1e-9);
  EXPECT_TRUE(BoxTester(wide).Contains({0, 1.4, 0.4}));
  EXPECT_FALSE(BoxTester(wide).Contains({1.4, 0, 0}));
  EXPECT_FALSE(BoxTester(wide).Contains({0, 0, 0.6}));
}

}  // namespace
}  // namespace anyview
