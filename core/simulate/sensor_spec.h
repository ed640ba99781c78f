#pragma once

#include <absl/status/status.h>

#include <optional>

#include "core/simulate/scan.h"

namespace anyview {

// A partial sensor specification; see VoxelSensor, SpinningLidar, MountedLidar and ScanOptions.
struct SensorSpec {
  std::optional<double> pixel;
  std::optional<double> range_resolution;
  std::optional<double> elevation;
  std::optional<double> noise;

  std::optional<int> beams;
  std::optional<double> lowest_beam;
  std::optional<double> highest_beam;
  std::optional<double> angular_step;
  std::optional<double> range_noise;
  std::optional<double> range;
  std::optional<double> height;
  std::optional<double> tilt;

  std::optional<double> mean_point_count;
  double ground_margin = 0;
  double occluded_fraction = 0;

  bool is_imaging() const { return pixel || range_resolution || elevation || noise; }
  bool is_spinning() const {
    return beams || lowest_beam || highest_beam || angular_step || range_noise || range || height ||
           tilt;
  }

  // Uses the default for each unset parameter.
  ScanOptions ResolveWithDefaults() const;

  // Domain randomization: samples each unset parameter from a distribution over vehicle-mounted and
  // pole-mounted spinning lidars and distant imaging lidars. `size` is the object's length, width
  // and height.
  ScanOptions ResolveRandomly(const Vec3& size, Random& random) const;
};

// Returns MIXED_SENSOR_TYPES if parameters of both sensor types are set.
absl::Status Validate(const SensorSpec& spec);

}  // namespace anyview
