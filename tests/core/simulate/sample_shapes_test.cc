#include "core/simulate/sample_shapes.h"

#include <gtest/gtest.h>

namespace anyview {
namespace {

TEST(SampleShapesTest, RestOnGroundAndVaryInSize) {
  Random random(1);
  ASSERT_EQ(GetSampleShapes().size(), 6);
  for (const SampleShape& shape : GetSampleShapes()) {
    SCOPED_TRACE(shape.label);
    const Bounds bounds = ComputeBounds(shape.make_mesh(random).vertices);
    EXPECT_NEAR(bounds.min.z, 0, 0.03);
    EXPECT_NE(ComputeBounds(shape.make_mesh(random).vertices).size(), bounds.size());
  }
}

}  // namespace
}  // namespace anyview
