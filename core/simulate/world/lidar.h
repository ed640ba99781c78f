#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/random.h"

namespace anyview::world {

enum class ScanPattern : uint8_t {
  kRaster,     // Fixed beam elevations at a regular azimuth step: spinning and solid-state sensors.
  kRosette,    // Non-repetitive: two rotating prisms fill an ellipse around +x.
  kLissajous,  // Non-repetitive: the elevation oscillates while the azimuth advances.
};

// A sensor model. Angles are in degrees and lengths in metres.
struct Lidar {
  ScanPattern pattern = ScanPattern::kRaster;
  // Ascending. A non-repetitive pattern uses only the first and the last.
  std::vector<double> beam_elevations;
  double horizontal_fov = 360;  // Centered on +x.
  double azimuth_step = 0.2;    // kRaster only.
  size_t ray_count = 24000;     // Non-repetitive patterns only.

  double max_range = 100;
  // The range at which half of the rays return from a diffuse target of 10% reflectance.
  double detection_range = 80;
  double range_noise = 0.015;             // Standard deviation for each return.
  double beam_range_offset = 0.005;       // Standard deviation of each beam's calibration error.
  double beam_angle_offset = 0.02;        // The same, in azimuth and in elevation.
  double divergence = 0.15;               // The beam's full angle; widens every solid.
  double dropout_probability = 0.01;      // In addition to the returns that are too weak.
  double mixed_return_probability = 0.2;  // At an edge with a surface close behind it.
};

absl::Status Validate(const Lidar& lidar);

// Returns `count` >= 2 equally spaced elevations from `lowest` to `highest`.
std::vector<double> MakeUniformElevations(int count, double lowest, double highest);

// Draws from the families of commercial sensors, with randomized parameters.
Lidar SampleLidar(uint64_t seed);

// The rays of one sweep in the sensor's frame, bucketed by azimuth column and elevation row.
struct RayGrid {
  struct Ray {
    float x, y, z;  // A unit direction.
    uint32_t beam;  // An index into `beams`.
  };

  // The calibration errors of one emitter and receiver. Angles are in radians.
  struct Beam {
    float range_offset = 0;
    float azimuth_offset = 0;
    float elevation_offset = 0;
    float gain = 1;
  };

  std::vector<Beam> beams;

  // Sorted by column, and within a column by row.
  std::vector<Ray> rays;
  // The rays of a cell are [cell_starts[i], cell_starts[i + 1]), for i = column * rows + row.
  std::vector<uint32_t> cell_starts;
  // Bounds of Ray::z in each row; both ascending.
  std::vector<float> row_min_z;
  std::vector<float> row_max_z;
  int column_count = 0;
  float min_azimuth = 0;   // Of column 0, in radians.
  float column_width = 0;  // In radians.
};

// `lidar` is valid. `calibration` draws the per-beam errors, which a sequence holds constant, and
// `random` the phase of the pattern.
RayGrid GenerateRays(const Lidar& lidar, Random calibration, Random& random);

}  // namespace anyview::world
