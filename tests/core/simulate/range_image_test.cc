#include "core/simulate/range_image.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/core/simulate/test_scenes.h"

namespace anyview {
namespace {

TEST(RangeImageTest, StoresNearestRangeOfEachCoveredPixel) {
  const RangeImage image = RenderRangeImage(MakeWalls({5, 2, 3}), {}, 0.25);
  EXPECT_EQ(std::ranges::count(image.ranges, 2.0F), 8 * 4);
  EXPECT_EQ(std::ranges::count(image.ranges, RangeImage::kNoHit), image.width * image.height - 32);
}

}  // namespace
}  // namespace anyview
