#pragma once

#include <Eigen/Core>
#include <array>

#include "core/cloud/vec3.h"

namespace anyview {

// Returns the covariance of an ellipse whose first axis points along `heading`.
Eigen::Matrix2d MakeCovariance(double heading, double along_deviation, double across_deviation);

// An interacting multiple model (IMM) filter in the horizontal plane. It runs two Kalman filters:
// one for an object at rest, and one for a constant velocity. The noise of a parked car's box then
// gives it no velocity, and it does not take the observations of its neighbours.
struct MotionFilter {
  static constexpr double kMaxSpeed = 200;  // Along each axis, in metres per second.

  struct Gaussian {
    Eigen::Vector4d mean = Eigen::Vector4d::Zero();  // x, y and their velocities.
    Eigen::Matrix4d covariance = Eigen::Matrix4d::Identity();
  };

  struct Dynamics {
    Eigen::Matrix2d acceleration;  // The spectral density of white acceleration while moving.
    double drift = 0;              // That of the random walk of the measured position at rest.
    double start_rate = 0;         // Transitions per second, from rest and to rest.
    double stop_rate = 0;
  };

  Gaussian resting;
  Gaussian moving;
  double rest_probability = 0;

  // `speed_deviation` is the standard deviation along each axis, if the object moves.
  static MotionFilter Create(const Vec3& position, const Eigen::Matrix2d& noise,
                             double speed_deviation, double rest_probability);

  // `seconds` may be negative.
  void Predict(double seconds, const Dynamics& dynamics);
  // Returns the logarithm of the density of a measured position, per square metre.
  double ComputeLogLikelihood(const Vec3& measured, const Eigen::Matrix2d& noise) const;
  // An outlier is given a larger variance, as under a Student's t-distribution.
  void Correct(const Vec3& measured, const Eigen::Matrix2d& noise);
  void Shift(const Vec3& offset);

  bool is_moving() const { return rest_probability < 0.5; }
  // The mean over both models.
  Vec3 GetPosition() const;
  // That of the more probable model.
  Vec3 GetVelocity() const;
  // That of the constant-velocity model, which also shows a creep that is more probably rest.
  double GetSpeedIfMoving() const { return moving.mean.tail<2>().norm(); }
  // A distance from GetPosition() that the object is almost certainly within.
  double ComputeSearchRadius() const;
};

}  // namespace anyview
