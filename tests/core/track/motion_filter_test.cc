#include "core/track/motion_filter.h"

#include <gmock/gmock.h>

#include <functional>

#include "core/base/random.h"

namespace anyview {
namespace {

// Filters positions with 15 cm of noise at 10 Hz, and returns the velocity after each.
std::vector<Vec3> FilterPath(const std::function<double(double)>& get_x, int step_count) {
  const Eigen::Matrix2d noise = MakeCovariance(0, 0.15, 0.15);
  Random random(1);
  MotionFilter filter = MotionFilter::Create({get_x(0), 0, 0}, noise, 8, 0.7);
  std::vector<Vec3> velocities(step_count);
  for (int step = 1; step < step_count; ++step) {
    filter.Predict(0.1, {MakeCovariance(0, 1.6, 1), 0.04, 0.05, 0.5});
    filter.Correct({get_x(step / 10.0) + random.SampleNormal(0.15), random.SampleNormal(0.15), 0},
                   noise);
    velocities[step] = filter.GetVelocity();
  }
  return velocities;
}

TEST(MotionFilterTest, GivesNoVelocityToNoise) {
  const std::vector<Vec3> velocities = FilterPath([](double) { return 3; }, 300);
  EXPECT_GE(std::ranges::count(velocities, Vec3{}), 297);
}

TEST(MotionFilterTest, FollowsAStopAndAStart) {
  // 10 m/s, braking at 2 m/s² from 2 s, at rest from 7 s, and accelerating from 12 s.
  const std::vector<Vec3> velocities = FilterPath(
      [](double time) {
        const double braking = std::clamp(time - 2, 0.0, 5.0);
        return 10 * std::min(time, 7.0) - braking * braking + std::pow(std::max(0.0, time - 12), 2);
      },
      151);
  EXPECT_NEAR(velocities[19].x, 10, 0.7);
  EXPECT_EQ(velocities[115], Vec3{});
  EXPECT_NEAR(velocities[150].x, 6, 1.2);
}

}  // namespace
}  // namespace anyview
