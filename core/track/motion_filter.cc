#include "core/track/motion_filter.h"

#include <Eigen/LU>
#include <cmath>
#include <numbers>

namespace anyview {
namespace {

using Gaussian = MotionFilter::Gaussian;

constexpr double kRestingSpeedVariance = 1e-4;
constexpr double kMinModelProbability = 1e-4;
constexpr double kDegreesOfFreedom = 8;
constexpr double kOutlierSquaredDistance = 4;

// Moment matching. `b` has the weight `fraction`.
Gaussian MixGaussians(const Gaussian& a, const Gaussian& b, double fraction) {
  const Eigen::Vector4d offset = b.mean - a.mean;
  return {a.mean + fraction * offset, (1 - fraction) * a.covariance + fraction * b.covariance +
                                          fraction * (1 - fraction) * offset * offset.transpose()};
}

void RemoveVelocity(Gaussian& state) {
  const Eigen::Matrix2d position_covariance = state.covariance.topLeftCorner<2, 2>();
  state.mean.tail<2>().setZero();
  state.covariance = kRestingSpeedVariance * Eigen::Matrix4d::Identity();
  state.covariance.topLeftCorner<2, 2>() = position_covariance;
}

struct Innovation {
  Innovation(const Gaussian& state, const Vec3& measured, const Eigen::Matrix2d& noise)
      : residual(measured.x - state.mean[0], measured.y - state.mean[1]),
        covariance(state.covariance.topLeftCorner<2, 2>() + noise),
        squared_distance(residual.dot(covariance.inverse() * residual)) {}

  // Of a bivariate Student's t-distribution.
  double ComputeDensity() const {
    return std::pow(1 + squared_distance / kDegreesOfFreedom, -(kDegreesOfFreedom + 2) / 2) /
           (2 * std::numbers::pi * std::sqrt(covariance.determinant()));
  }

  Eigen::Vector2d residual;
  Eigen::Matrix2d covariance;
  double squared_distance;  // Mahalanobis.
};

// The Kalman update. Returns the density of the measurement.
double CorrectGaussian(const Vec3& measured, const Eigen::Matrix2d& noise, Gaussian& state) {
  const Innovation innovation(state, measured, noise);
  const double inflation = std::max(0.0, innovation.squared_distance / kOutlierSquaredDistance - 1);
  const Eigen::Matrix<double, 4, 2> gain =
      state.covariance.leftCols<2>() * (innovation.covariance + inflation * noise).inverse();
  state.mean += gain * innovation.residual;
  state.mean.tail<2>() =
      state.mean.tail<2>().cwiseMax(-MotionFilter::kMaxSpeed).cwiseMin(MotionFilter::kMaxSpeed);
  const Eigen::Matrix4d reduced = state.covariance - gain * state.covariance.topRows<2>();
  state.covariance = (reduced + reduced.transpose()) / 2;
  return innovation.ComputeDensity();
}

}  // namespace

Eigen::Matrix2d MakeCovariance(double heading, double along_deviation, double across_deviation) {
  const Eigen::Vector2d along(std::cos(heading), std::sin(heading));
  const Eigen::Vector2d across(-along.y(), along.x());
  return along_deviation * along_deviation * along * along.transpose() +
         across_deviation * across_deviation * across * across.transpose();
}

MotionFilter MotionFilter::Create(const Vec3& position, const Eigen::Matrix2d& noise,
                                  double speed_deviation, double rest_probability) {
  Gaussian state{{position.x, position.y, 0, 0}};
  state.covariance *= speed_deviation * speed_deviation;
  state.covariance.topLeftCorner<2, 2>() = noise;
  MotionFilter filter{state, state, rest_probability};
  RemoveVelocity(filter.resting);
  return filter;
}

void MotionFilter::Predict(double seconds, const Dynamics& dynamics) {
  const double duration = std::abs(seconds);
  // Only a slow object can stop, and only an object at rest can start.
  const double speed_variance = moving.covariance(2, 2) + moving.covariance(3, 3);
  const double slowness = std::exp(-moving.mean.tail<2>().squaredNorm() / (speed_variance + 1));
  const double stopping =
      (1 - rest_probability) * slowness * -std::expm1(-dynamics.stop_rate * duration);
  const double starting = rest_probability * -std::expm1(-dynamics.start_rate * duration);
  rest_probability = std::clamp(rest_probability + stopping - starting, kMinModelProbability,
                                1 - kMinModelProbability);
  // At least the minimum probability comes from the other model, which keeps them together.
  const auto get_fraction = [](double inflow, double total) {
    return std::min(1.0, (inflow + kMinModelProbability / 2) / total);
  };
  const Gaussian old_resting = resting;
  resting = MixGaussians(resting, moving, get_fraction(stopping, rest_probability));
  moving = MixGaussians(moving, old_resting, get_fraction(starting, 1 - rest_probability));

  RemoveVelocity(resting);
  resting.covariance.diagonal().head<2>().array() += dynamics.drift * duration;
  Eigen::Matrix4d transition = Eigen::Matrix4d::Identity();
  transition(0, 2) = transition(1, 3) = seconds;
  const Eigen::Matrix2d velocity_noise = dynamics.acceleration * duration;
  Eigen::Matrix4d noise;
  noise << velocity_noise * (seconds * seconds / 3), velocity_noise * (seconds / 2),
      velocity_noise * (seconds / 2), velocity_noise;
  moving.mean = transition * moving.mean;
  moving.covariance = transition * moving.covariance * transition.transpose() + noise;
}

double MotionFilter::ComputeLogLikelihood(const Vec3& measured,
                                          const Eigen::Matrix2d& noise) const {
  return std::log(std::lerp(Innovation(moving, measured, noise).ComputeDensity(),
                            Innovation(resting, measured, noise).ComputeDensity(),
                            rest_probability));
}

void MotionFilter::Correct(const Vec3& measured, const Eigen::Matrix2d& noise) {
  const double rest_weight = rest_probability * CorrectGaussian(measured, noise, resting);
  const double move_weight = (1 - rest_probability) * CorrectGaussian(measured, noise, moving);
  if (rest_weight + move_weight > 0) rest_probability = rest_weight / (rest_weight + move_weight);
}

void MotionFilter::Shift(const Vec3& offset) {
  for (Gaussian* state : {&resting, &moving})
    state->mean.head<2>() += Eigen::Vector2d(offset.x, offset.y);
}

Vec3 MotionFilter::GetPosition() const {
  return {std::lerp(moving.mean[0], resting.mean[0], rest_probability),
          std::lerp(moving.mean[1], resting.mean[1], rest_probability), 0};
}

Vec3 MotionFilter::GetVelocity() const {
  return is_moving() ? Vec3{moving.mean[2], moving.mean[3], 0} : Vec3{};
}

double MotionFilter::ComputeSearchRadius() const {
  return rest_probability * (moving.mean - resting.mean).head<2>().norm() +
         3 * std::sqrt(moving.covariance(0, 0) + moving.covariance(1, 1));
}

}  // namespace anyview
