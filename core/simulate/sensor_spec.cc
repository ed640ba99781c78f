#include "core/simulate/sensor_spec.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/simulate/reasons.h"

namespace anyview {
namespace {

double SampleLogUniform(double low, double high, Random& random) {
  return low * std::pow(high / low, random.SampleUniform());
}

VoxelSensor ApplyOverrides(const SensorSpec& spec, const VoxelSensor& defaults) {
  return {spec.pixel.value_or(defaults.pixel),
          spec.range_resolution.value_or(defaults.range_resolution),
          spec.elevation.value_or(defaults.elevation), spec.noise.value_or(defaults.noise)};
}

MountedLidar ApplyOverrides(const SensorSpec& spec, const MountedLidar& defaults) {
  const SpinningLidar& lidar = defaults.lidar;
  return {{spec.beams.value_or(lidar.beams), spec.lowest_beam.value_or(lidar.lowest_beam),
           spec.highest_beam.value_or(lidar.highest_beam),
           spec.angular_step.value_or(lidar.angular_step),
           spec.range_noise.value_or(lidar.range_noise)},
          spec.range.value_or(defaults.range),
          spec.height.value_or(defaults.height),
          spec.tilt.value_or(defaults.tilt)};
}

VoxelSensor SampleImagingLidar(const SensorSpec& spec, const Vec3& size, Random& random) {
  VoxelSensor sensor{.elevation = random.SampleUniform(0, 65),
                     .noise = random.SampleBernoulli(0.3) ? random.SampleUniform(0.3, 1) : 0};
  if (!spec.pixel) {
    // The scale is 1 for all vehicle-sized objects, so that the pixel size does not leak the class.
    const double scale = std::clamp(Length(size) / 3, 0.1, 1.0);
    sensor.pixel = scale * SampleLogUniform(0.05, 0.3, random);
    sensor.range_resolution = scale * SampleLogUniform(0.05, 0.15, random);
  }
  return ApplyOverrides(spec, sensor);
}

MountedLidar SampleSpinningLidar(const SensorSpec& spec, const Vec3& size, Random& random) {
  constexpr std::array kLidars = {
      SpinningLidar{64, -24.8, 2, 0.18}, SpinningLidar{64, -24.8, 2, 0.18},
      SpinningLidar{32, -30.7, 10.7, 0.2}, SpinningLidar{16, -15, 15, 0.2},
      SpinningLidar{128, -22.5, 22.5, 0.35}};
  const bool is_pole_mounted = random.SampleBernoulli(0.15);
  MountedLidar mount = ApplyOverrides(
      spec,
      {.lidar = kLidars[random.SampleIndex(kLidars.size())],
       .range = size.x / 2 + std::min(3.0, Length(size)) * SampleLogUniform(1, 11, random),
       .height = is_pole_mounted ? random.SampleUniform(3, 8) : random.SampleUniform(1.5, 2.5)});
  if (!spec.tilt && mount.height >= 3) {
    mount.tilt = Degrees(std::atan2(mount.height - size.z / 2, mount.range)) +
                 (mount.lidar.lowest_beam + mount.lidar.highest_beam) / 2;
  }
  return mount;
}

}  // namespace

ScanOptions SensorSpec::ResolveWithDefaults() const {
  return {is_spinning() ? Sensor(ApplyOverrides(*this, MountedLidar{}))
                        : ApplyOverrides(*this, VoxelSensor{}),
          mean_point_count.value_or(0), ground_margin, occluded_fraction};
}

ScanOptions SensorSpec::ResolveRandomly(const Vec3& size, Random& random) const {
  ScanOptions options = ResolveWithDefaults();
  if (is_imaging() || (!is_spinning() && random.SampleBernoulli(0.4))) {
    options.sensor = SampleImagingLidar(*this, size, random);
    if (!mean_point_count && random.SampleBernoulli(0.3))
      options.mean_point_count = SampleLogUniform(50, 400, random);
  } else {
    options.sensor = SampleSpinningLidar(*this, size, random);
  }
  return options;
}

absl::Status Validate(const SensorSpec& spec) {
  if (spec.is_imaging() && spec.is_spinning()) {
    return MakeError(reason::kMixedSensorTypes,
                     "the sensor must have the parameters of either an imaging lidar or a spinning "
                     "lidar, not both");
  }
  return Validate(spec.ResolveWithDefaults());
}

}  // namespace anyview
