#include "core/recognize/view_checks.h"

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/recognize/session.h"
#include "tests/support/samples.h"

namespace anyview {
namespace {

absl::Status GetViewError(const PointCloud& cloud) {
  return Classify(SampleModel(), cloud).status();
}

TEST(ViewChecksTest, RejectsCloudsWithoutEnoughDistinctPoints) {
  EXPECT_EQ(GetReason(GetViewError({})), "EMPTY_CLOUD");
  EXPECT_THAT(GetMessage(GetViewError({.points = {{}, {}}})), ::testing::HasSubstr("all 2 points"));
  EXPECT_EQ(GetReason(GetViewError({.points = std::vector<Vec3>(500, {1, 2, 3})})),
            "TOO_FEW_POINTS");
}

TEST(ViewChecksTest, RejectsWrongUnits) {
  for (const char* label : {"person", "bus"}) {
    for (const Vec3& factors :
         {Vec3{1e3, 1e3, 1e3}, Vec3{1e-3, 1e-3, 1e-3}, Vec3{1e-5, 1e-5, 1}, Vec3{1e6, 1e6, 1e6}}) {
      SCOPED_TRACE(fmt::format("{} scaled by {}", label, factors.x));
      PointCloud cloud{.points = SampleScan(label).points};
      for (Vec3& p : cloud.points) p = {p.x * factors.x, p.y * factors.y, p.z * factors.z};
      const absl::Status error = GetViewError(cloud);
      // In kilometres, an object occupies too few cells for a check of its scale.
      EXPECT_EQ(GetReason(error), factors.z < 1 ? "TOO_FEW_POINTS" : "WRONG_SCALE");
      EXPECT_THAT(GetMessage(error), ::testing::HasSubstr("must be in metres"));
    }
  }
}

TEST(ViewChecksTest, RejectsImpreciseFloatsButNotOneOutlier) {
  PointCloud cloud{.points = SampleScan("car").points};
  cloud.points[0].x = 4e6;
  RoundToFloats(cloud);
  EXPECT_TRUE(GetViewError(cloud).ok());
  for (Vec3& p : cloud.points) p.y += 4e6;
  RoundToFloats(cloud);
  EXPECT_EQ(GetReason(GetViewError(cloud)), "LOW_PRECISION");
}

}  // namespace
}  // namespace anyview
