#include "server/quota/resource_quota.h"

#include <gmock/gmock.h>

namespace anyview {
namespace {

TEST(ResourceQuotaTest, ChargesClientAndServerAndNamesExhaustedLimit) {
  prometheus::Gauge gauge;
  ResourceQuota total({reason::kOutOfMemory, "bytes", "--limit"}, 100, &gauge);
  ResourceQuota north(total, "north");
  ResourceQuota south(total, "south");
  north.SetFraction(0.75);
  south.SetFraction(0.75);
  {
    ResourceQuota::Lease first(north);
    ResourceQuota::Lease second(north);
    ResourceQuota::Lease other(south);
    EXPECT_EQ(GetReason(first.Resize(76)), "TOO_LARGE");
    EXPECT_EQ(GetReason(first.Resize(61, 0.8)), "OUT_OF_MEMORY");
    ASSERT_TRUE(first.Resize(75).ok());
    EXPECT_THAT(GetMessage(second.Resize(1)), ::testing::HasSubstr("75 bytes for client 'north'"));
    EXPECT_THAT(GetMessage(other.Resize(26)), ::testing::HasSubstr("server's limit of 100 bytes"));
    EXPECT_EQ(south.used(), 0);
    EXPECT_TRUE(other.Resize(25).ok());
    first.ShrinkTo(5);
    EXPECT_EQ(gauge.Value(), 30);
  }
  EXPECT_EQ(total.used() + north.used() + south.used(), 0);
}

}  // namespace
}  // namespace anyview
