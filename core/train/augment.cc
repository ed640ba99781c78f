#include "core/train/augment.h"

#include <algorithm>
#include <cmath>

#include "core/base/sort.h"
#include "core/simulate/scan.h"

namespace anyview {
namespace {

// On the default lattice.
constexpr double kStepsPerMetre = 40;
constexpr size_t kMinAugmentedPointCount = 6;

void ReplaceUnlessTooSparse(PointCloud& cloud, PointCloud replacement) {
  if (replacement.size() >= kMinAugmentedPointCount) cloud = std::move(replacement);
}

// Returns a point in [-1, 1)^3.
Vec3 SampleUnitJitter(Random& random) {
  return {random.SampleUniform(-1, 1), random.SampleUniform(-1, 1), random.SampleUniform(-1, 1)};
}

// Keeps narrow elevation bands, as a lidar with fewer beams would.
PointCloud SubsampleBeams(const PointCloud& cloud, double lattice_step, Random& random) {
  const std::vector<double> elevations = EstimateElevations(cloud, lattice_step, random);
  const double beam_spacing = Radians(random.SampleUniform(0.6, 2.5));
  const double retained_fraction = Radians(random.SampleUniform(0.25, 0.5)) / beam_spacing;
  const double phase = random.SampleUniform();
  std::vector<size_t> rows;
  for (size_t i = 0; i < cloud.size(); ++i) {
    const double beam = elevations[i] / beam_spacing + phase;
    if (beam - std::floor(beam) < retained_fraction) rows.push_back(i);
  }
  return SelectRows(cloud, rows);
}

// Appends 1 + fraction * cloud.size() points, uniformly distributed in `box`.
void AppendUniformPoints(PointCloud& cloud, const Bounds& box, double fraction, Random& random) {
  const size_t original_count = cloud.size();
  for (size_t i = 0; i <= static_cast<size_t>(fraction * static_cast<double>(original_count));
       ++i) {
    cloud.points.push_back({random.SampleUniform(box.min.x, box.max.x),
                            random.SampleUniform(box.min.y, box.max.y),
                            random.SampleUniform(box.min.z, box.max.z)});
    if (!cloud.intensity.empty())
      cloud.intensity.push_back(cloud.intensity[random.SampleIndex(original_count)]);
  }
}

// Returns the 1st and 99th percentiles along each axis.
Bounds ComputeTrimmedBounds(const PointCloud& cloud) {
  Bounds bounds;
  std::vector<double> values(cloud.size());
  for (double Vec3::* axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    std::ranges::transform(cloud.points, values.begin(), axis);
    Sort(values);
    bounds.min.*axis = values[GetQuantileIndex(0.01, values.size())];
    bounds.max.*axis = values[GetQuantileIndex(0.99, values.size())];
  }
  return bounds;
}

}  // namespace

Vec3 SampleHeading(Random& random) {
  const double angle = Radians(random.SampleUniform(0, 360));
  return {std::cos(angle), std::sin(angle), 0};
}

std::vector<double> EstimateElevations(const PointCloud& scan, double lattice_step,
                                       Random& random) {
  const double metre = kStepsPerMetre * lattice_step;
  const Bounds bounds = ComputeBounds(scan.points);
  Vec3 sensor = scan.pose.value_or(Pose{}).position;
  if (const double range = Length(bounds.centre() - sensor);
      range < Length(bounds.size()) / 2 + metre || range > 200 * metre) {
    const double height = random.SampleUniform(0, metre);
    const double distance = random.SampleUniform(10, 30) * metre;
    sensor = bounds.centre() + SampleHeading(random) * distance + Vec3{0, 0, height};
  }
  std::vector<double> elevations(scan.size());
  std::ranges::transform(scan.points, elevations.begin(), [&](const Vec3& p) {
    return (p.z - sensor.z) / (Length(p - sensor) + lattice_step);
  });
  return elevations;
}

PointCloud AugmentScan(const PointCloud& scan, double lattice_step, Random& random) {
  if (scan.points.empty()) return scan;
  const double metre = kStepsPerMetre * lattice_step;
  PointCloud cloud = scan;
  if (random.SampleBernoulli(0.25)) {
    const double occluded_fraction = random.SampleUniform(0.05, 0.55);
    ReplaceUnlessTooSparse(cloud, Occlude(cloud, SampleHeading(random), occluded_fraction));
  }
  if (random.SampleBernoulli(0.35))
    ReplaceUnlessTooSparse(cloud, SubsampleBeams(cloud, lattice_step, random));
  const double point_count = std::min(static_cast<double>(cloud.size()), kMaxTrainingPointCount) *
                             random.SampleUniform(0.5, 1.1);
  ReplaceUnlessTooSparse(cloud, SubsamplePoints(cloud, point_count, random));

  const Bounds bounds = ComputeTrimmedBounds(cloud);
  if (random.SampleBernoulli(0.2)) {  // Outliers.
    const Vec3 margin{metre, metre, metre};
    AppendUniformPoints(cloud, {bounds.min - margin, bounds.max + margin},
                        random.SampleUniform(0, 0.06), random);
  }
  if (random.SampleBernoulli(0.2)) {  // Residual ground.
    const double margin = random.SampleUniform(0.1, 0.8) * metre;
    const double ground_z = bounds.min.z - random.SampleUniform(0, 0.15) * metre;
    const Bounds ground{{bounds.min.x - margin, bounds.min.y - margin, ground_z - 0.02 * metre},
                        {bounds.max.x + margin, bounds.max.y + margin, ground_z + 0.02 * metre}};
    AppendUniformPoints(cloud, ground, random.SampleUniform(0, 0.25), random);
  }

  const double pitch = Radians(random.SampleNormal(2));
  const double roll = Radians(random.SampleNormal(2));
  const Rotation rotate(MakeQuaternionFromRollPitchYaw(roll, pitch, 0));
  const double scale = std::exp(random.SampleNormal(0.04));
  const double noise = random.SampleUniform(0, 0.04) * metre;
  for (Vec3& p : cloud.points)
    p = rotate(p - bounds.centre()) * scale + SampleUnitJitter(random) * noise;
  const auto gain = static_cast<float>(std::exp(random.SampleNormal(0.1)));
  for (float& intensity : cloud.intensity) intensity *= gain;
  return ApplyRandomYawAndShift(std::move(cloud), lattice_step, random);
}

PointCloud GenerateClutter(double lattice_step, Random& random) {
  const auto sample_log_uniform = [&](double low, double high) {
    return low * std::pow(high / low, random.SampleUniform());
  };
  const double scale = random.SampleBernoulli(0.2) ? sample_log_uniform(1, 8) : 1;
  const Vec3 size =
      Vec3{sample_log_uniform(1.5, 10), sample_log_uniform(1.5, 5), sample_log_uniform(1.5, 5)} *
      (scale * kStepsPerMetre * lattice_step);
  PointCloud cloud{.points = std::vector<Vec3>(static_cast<size_t>(sample_log_uniform(50, 2000)))};
  for (Vec3& p : cloud.points) {
    p = {random.SampleUniform(0, size.x), random.SampleUniform(0, size.y),
         random.SampleUniform(0, size.z)};
    cloud.intensity.push_back(static_cast<float>(random.SampleUniform()));
  }
  return cloud;
}

PointCloud ApplyRandomYawAndShift(PointCloud scan, double lattice_step, Random& random) {
  if (scan.points.empty()) return scan;
  const Rotation rotate(
      MakeQuaternionFromRollPitchYaw(0, 0, Radians(random.SampleUniform(0, 360))));
  const Vec3 pivot = scan.points.front();
  const Vec3 shift = SampleUnitJitter(random) * (1000 * lattice_step);
  for (Vec3& p : scan.points) p = rotate(p - pivot) + shift;
  return {.points = std::move(scan.points), .intensity = std::move(scan.intensity)};
}

PointCloud ApplyRandomStretch(PointCloud scan, Random& random) {
  const Vec3 factors = Vec3{1, 1, 1} + SampleUnitJitter(random) * 0.2;
  for (Vec3& p : scan.points) p = {p.x * factors.x, p.y * factors.y, p.z * factors.z};
  return scan;
}

PointCloud SubsampleAndJitter(const PointCloud& scan, double lattice_step, Random& random) {
  PointCloud cloud = scan;
  const double point_count =
      static_cast<double>(cloud.size()) * std::exp(random.SampleUniform(-3, 0));
  ReplaceUnlessTooSparse(cloud, SubsamplePoints(cloud, point_count, random));
  const double noise = random.SampleUniform(0, 3) * lattice_step;
  for (Vec3& p : cloud.points) p = p + SampleUnitJitter(random) * noise;
  return cloud;
}

PointCloud RotateRandomly(const PointCloud& cloud, Random& random) {
  const Rotation rotate(Quaternion{random.SampleNormal(1), random.SampleNormal(1),
                                   random.SampleNormal(1), random.SampleNormal(1)});
  PointCloud rotated = TransformToWorld(cloud);
  for (Vec3& p : rotated.points) p = rotate(p);
  if (rotated.pose) SetSensorPosition(rotated, rotate(rotated.pose->position));
  return rotated;
}

}  // namespace anyview
