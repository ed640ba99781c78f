#include "server/metrics/metrics.h"

#include <gmock/gmock.h>

#include "core/base/errors.h"

namespace anyview {
namespace {

TEST(MetricsTest, ErrorWithoutReasonIsLabelledWithItsCode) {
  Metrics metrics;
  metrics.CountError(InvalidArgumentError("no reason"));
  metrics.CountError(MakeError(reason::kIdle, "with a reason"));
  EXPECT_THAT(metrics.Serialize(), ::testing::HasSubstr("{reason=\"INVALID_ARGUMENT\"} 1"));
  EXPECT_THAT(metrics.Serialize(), ::testing::HasSubstr("{reason=\"IDLE\"} 1"));
}

}  // namespace
}  // namespace anyview
