#pragma once

#include <vector>

#include "core/base/random.h"
#include "core/cloud/point_cloud.h"

// Data augmentation. Lengths scale with `lattice_step`; those stated are for a step of 2.5 cm.
namespace anyview {

// Views are subsampled to this size, beyond which points mostly fall into occupied cells.
inline constexpr double kMaxTrainingPointCount = 4000;

// Returns a uniformly distributed horizontal unit vector.
Vec3 SampleHeading(Random& random);

// Returns the sine of each point's elevation angle from the sensor. The sensor is at the scan's
// pose, or else at the origin; if that range is implausible, a position is sampled.
std::vector<double> EstimateElevations(const PointCloud& scan, double lattice_step, Random& random);

// Simulates another sensor and an imperfect segmentation: occlusion, fewer beams, subsampling,
// outliers, residual ground, tilt, scale and noise. `scan` is in world coordinates.
PointCloud AugmentScan(const PointCloud& scan, double lattice_step, Random& random);

// Returns uniform noise in a box of a few metres, like dust or rain. Intensities are in [0, 1).
PointCloud GenerateClutter(double lattice_step, Random& random);

// Changes how the points are quantized, and drops the pose.
PointCloud ApplyRandomYawAndShift(PointCloud scan, double lattice_step, Random& random);

// Scales each axis by a factor from 0.8 to 1.2, to simulate another object of the same class.
PointCloud ApplyRandomStretch(PointCloud scan, Random& random);

// Preserves the scan's position and pose.
PointCloud SubsampleAndJitter(const PointCloud& scan, double lattice_step, Random& random);

// Applies a uniformly distributed rotation about the origin to the points and the sensor position.
PointCloud RotateRandomly(const PointCloud& cloud, Random& random);

}  // namespace anyview
