#include "core/kernels/surface_patch.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/core/kernels/test_inputs.h"
#include "tests/support/targets.h"

namespace anyview {
namespace {

TEST(SurfacePatchTest, FindsAxesOfDiagonalStrip) {
  std::vector<Cell> cells;
  for (int z = 0; z < 21; ++z) {
    for (int y = -1; y <= 1; ++y) cells.push_back({z, y, z});
  }
  ForEachTarget([&] {
    const SurfacePatch patch = ComputeSurfacePatches(MakeCellColumns(cells), 8).at(31);
    EXPECT_NEAR(std::abs(Dot(patch.normal, {1, 0, -1})), std::sqrt(2), 1e-4);
    EXPECT_NEAR(std::abs(Dot(patch.tangent, {1, 0, 1})), std::sqrt(2), 1e-4);
    EXPECT_NEAR(patch.min_variance, 0.064, 1e-3);  // The regularization: radius² / 1000.
    EXPECT_NEAR(patch.mid_variance, 2.0 / 3 + 0.064, 0.02);
    EXPECT_GT(patch.max_variance, 10);
  });
}

}  // namespace
}  // namespace anyview
