#include "server/rpc/lag_estimator.h"

#include <gtest/gtest.h>

namespace anyview {
namespace {

struct QueueResult {
  double max_wait_seconds = 0;
  int skipped_count = 0;
};

// Simulates 10,000 sweeps whose timestamps are 0.1 s apart, on a server with a lag limit of 1 s.
QueueResult SimulateQueue(double send_interval, double service_seconds) {
  constexpr double kTransferSeconds = 0.005;
  LagEstimator estimator;
  QueueResult result;
  double now = 0;
  for (int i = 0; i < 10'000; ++i) {
    now = std::max(now, i * send_interval) + kTransferSeconds;
    result.max_wait_seconds = std::max(result.max_wait_seconds, now - i * send_interval);
    if (estimator.RecordArrival(now, 1.7e9 + 0.1 * i) > 1) {
      ++result.skipped_count;
    } else {
      estimator.AddBusyTime(service_seconds);
      now += service_seconds;
    }
  }
  return result;
}

TEST(LagEstimatorTest, BoundsTheWaitOfALiveSensorOnASlowServer) {
  const QueueResult result = SimulateQueue(0.1, 0.19);
  EXPECT_LT(result.max_wait_seconds, 1.2);
  EXPECT_NEAR(result.skipped_count, 5000, 20);
}

TEST(LagEstimatorTest, SkipsNothingIfTheServerKeepsUp) {
  EXPECT_EQ(SimulateQueue(0.1, 0.09).skipped_count, 0);
  EXPECT_EQ(SimulateQueue(0, 0.09).skipped_count, 0);  // A recording, at full speed.
  EXPECT_EQ(SimulateQueue(1, 0.04).skipped_count, 0);  // One in slow motion.
}

TEST(LagEstimatorTest, StartsFromABoundedInitialLag) {
  EXPECT_EQ(LagEstimator(0.75).RecordArrival(100, 200), 0.75);
  EXPECT_EQ(LagEstimator(INFINITY).RecordArrival(100, 200), 10);
  EXPECT_EQ(LagEstimator(NAN).RecordArrival(100, 200), 0);
}

TEST(LagEstimatorTest, RecoversAfterAClockIsReset) {
  LagEstimator estimator;
  EXPECT_EQ(estimator.RecordArrival(0, 1000), 0);
  estimator.AddBusyTime(0.5);
  EXPECT_EQ(estimator.RecordArrival(0.5, 0), 0.5);
  EXPECT_EQ(estimator.RecordArrival(0.5, NAN), 0);
  EXPECT_EQ(estimator.RecordArrival(0.5, 0.25), 0.25);
  EXPECT_EQ(estimator.RecordArrival(0.5, 1e308), 0);
}

}  // namespace
}  // namespace anyview
