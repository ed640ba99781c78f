#include "core/simulate/world/lidar.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/base/errors.h"
#include "core/cloud/vec3.h"
#include "core/simulate/world/sampler.h"

namespace anyview::world {
namespace {

constexpr double kMaxRayCount = 2e6;

// Returns elevations that are densest near the horizon. `lowest` < -1 < `highest`.
std::vector<double> MakeFoveatedElevations(int count, double lowest, double highest) {
  constexpr double kCenter = -1;
  constexpr double kScale = 2.5;
  std::vector<double> elevations =
      MakeUniformElevations(count, std::atan((lowest - kCenter) / kScale / 2),
                            std::atan((highest - kCenter) / kScale / 2));
  for (double& elevation : elevations) elevation = kCenter + 2 * kScale * std::tan(elevation);
  return elevations;
}

void SampleBeamLayout(Sampler& random, Lidar& lidar) {
  enum Family : uint8_t { k16, k32, k64, kSymmetric, kFoveated, kNarrow, kPrisms, kDome };
  const double scale = random(0.92, 1.08);
  switch (random.SampleWeighted<Family>({{k16, 11},
                                         {k32, 27},
                                         {k64, 19},
                                         {kSymmetric, 15},
                                         {kFoveated, 15},
                                         {kNarrow, 5},
                                         {kPrisms, 4},
                                         {kDome, 4}})) {
    case k16:
      lidar.beam_elevations = MakeUniformElevations(16, -15 * scale, 15 * scale);
      lidar.azimuth_step = random(0.18, 0.4);
      break;
    case k32:
      lidar.beam_elevations = MakeUniformElevations(32, -30.7 * scale, 10.7 * scale);
      lidar.azimuth_step = random.SampleBernoulli(0.7) ? random(0.3, 0.36) : random(0.16, 0.3);
      break;
    case k64:  // Two blocks of 32 beams; the upper one is denser.
      lidar.beam_elevations = MakeUniformElevations(32, -24.5 * scale, -8.85 * scale);
      for (const double elevation : MakeUniformElevations(32, -8.35 * scale, random(2, 3)))
        lidar.beam_elevations.push_back(elevation);
      lidar.azimuth_step = random(0.17, 0.24);
      lidar.beam_range_offset = random(0.005, 0.03);
      lidar.beam_angle_offset = random(0.02, 0.12);
      break;
    case kSymmetric: {
      const int count = random.SampleWeighted<int>({{32, 3}, {64, 4}, {128, 3}});
      const double top = random.SampleWeighted<double>({{11, 1}, {16.6, 2}, {22.5, 4}, {45, 3}});
      lidar.beam_elevations = MakeUniformElevations(count, -top * scale, top);
      lidar.azimuth_step = 360.0 / (count < 128 && random.SampleBernoulli(0.35) ? 2048 : 1024);
      break;
    }
    case kFoveated: {
      const int count = random.SampleWeighted<int>({{32, 4}, {40, 3}, {64, 2}, {128, 1}});
      lidar.beam_elevations = MakeFoveatedElevations(count, -random(16, 26), 15 * scale);
      lidar.azimuth_step = count == 128 ? random(0.25, 0.4) : random(0.18, 0.3);
      break;
    }
    case kNarrow:
      lidar.beam_elevations =
          MakeUniformElevations(random.SampleInteger(48, 128), -14 * scale, 11 * scale);
      lidar.horizontal_fov = random(60, 125);
      lidar.azimuth_step = random(0.12, 0.25);
      break;
    case kPrisms: {
      lidar.pattern = ScanPattern::kRosette;
      lidar.horizontal_fov = random(38, 82);
      const double top = std::min(38.0, lidar.horizontal_fov * random(0.2, 0.55));
      lidar.beam_elevations = {-top, top};
      lidar.ray_count = random.SampleInteger(10000, 48000);
      break;
    }
    case kDome:
      lidar.pattern = ScanPattern::kLissajous;
      lidar.beam_elevations = {-random(7, 25), random(30, 52)};
      lidar.ray_count = random.SampleInteger(20000, 60000);
      break;
  }
}

void GenerateRasterRays(const Lidar& lidar, Random& calibration, Random& random, RayGrid& grid) {
  grid.column_count = std::max(1, static_cast<int>(lidar.horizontal_fov / lidar.azimuth_step));
  const double step = Radians(lidar.horizontal_fov) / grid.column_count;
  grid.column_width = static_cast<float>(step);
  // The rays of a column whose lower edge is at azimuth 0. Each beam fires at its own offset.
  std::vector<RayGrid::Ray> beams;
  const double phase = random.SampleUniform();
  for (const double degrees : lidar.beam_elevations) {
    const double azimuth = step * std::fmod(phase + calibration.SampleUniform(), 1.0);
    const double elevation = Radians(degrees);
    beams.push_back({static_cast<float>(std::cos(elevation) * std::cos(azimuth)),
                     static_cast<float>(std::cos(elevation) * std::sin(azimuth)),
                     static_cast<float>(std::sin(elevation)), static_cast<uint32_t>(beams.size())});
    const auto sample_error = [&](double scale) {
      return static_cast<float>(scale * calibration.SampleNormal(1));
    };
    grid.beams.push_back(
        {sample_error(lidar.beam_range_offset), sample_error(Radians(lidar.beam_angle_offset)),
         sample_error(Radians(lidar.beam_angle_offset) / 2), std::exp(sample_error(0.35))});
    grid.row_min_z.push_back(beams.back().z);
  }
  grid.row_max_z = grid.row_min_z;
  grid.rays.resize(beams.size() * grid.column_count);
  RayGrid::Ray* ray = grid.rays.data();
  for (int column = 0; column < grid.column_count; ++column) {
    const auto azimuth = static_cast<float>(grid.min_azimuth + column * step);
    const float cosine = std::cos(azimuth);
    const float sine = std::sin(azimuth);
    for (const RayGrid::Ray& beam : beams) {
      *ray++ = {beam.x * cosine - beam.y * sine, beam.x * sine + beam.y * cosine, beam.z,
                beam.beam};
    }
  }
  grid.cell_starts.resize(grid.rays.size() + 1);
  std::iota(grid.cell_starts.begin(), grid.cell_starts.end(), 0);
}

void GenerateNonRepetitiveRays(const Lidar& lidar, Random& random, RayGrid& grid) {
  constexpr int kRowCount = 64;
  constexpr int kEmitterCount = 4;
  const double lowest = Radians(lidar.beam_elevations.front());
  const double vertical_fov = Radians(lidar.beam_elevations.back()) - lowest;
  grid.beams.resize(1);
  grid.column_count = 512;
  grid.column_width = static_cast<float>(Radians(lidar.horizontal_fov) / grid.column_count);
  for (int row = 0; row < kRowCount; ++row) {
    grid.row_min_z.push_back(std::sin(lowest + vertical_fov * row / kRowCount));
    grid.row_max_z.push_back(std::sin(lowest + vertical_fov * (row + 1) / kRowCount));
  }
  std::vector<std::pair<uint32_t, RayGrid::Ray>> rays;
  rays.reserve(lidar.ray_count);
  grid.cell_starts.assign(grid.column_count * kRowCount + 2, 0);
  const double first_phase = random.SampleUniform(0, 2 * kPi);
  const double second_phase = random.SampleUniform(0, 2 * kPi);
  for (size_t i = 0; i < lidar.ray_count; ++i) {
    const double angle = 2 * kPi * static_cast<double>(i) / static_cast<double>(lidar.ray_count);
    const auto first = static_cast<float>(first_phase + 12.157 * angle);
    const auto second = static_cast<float>(second_phase - 7.773 * angle);
    // The position in the field of view, in [0, 1) on both axes.
    const bool is_rosette = lidar.pattern == ScanPattern::kRosette;
    const float u = is_rosette ? 0.5F + 0.2499F * (std::cos(first) + std::cos(second))
                               : std::fmod(first * static_cast<float>(0.5 / kPi), 1.0F);
    const float v = 0.02F * static_cast<float>(i % kEmitterCount) + 0.47F +
                    0.234F * (std::sin(second) + std::sin(is_rosette ? first : second));
    const float azimuth = grid.min_azimuth + u * grid.column_width * grid.column_count;
    const auto elevation = static_cast<float>(lowest + v * vertical_fov);
    const auto cell = static_cast<uint32_t>(u * grid.column_count) * kRowCount +
                      static_cast<uint32_t>(v * kRowCount);
    rays.push_back({cell,
                    {std::cos(elevation) * std::cos(azimuth),
                     std::cos(elevation) * std::sin(azimuth), std::sin(elevation), 0}});
    ++grid.cell_starts[cell + 2];
  }
  // Counting sort.
  std::partial_sum(grid.cell_starts.begin(), grid.cell_starts.end(), grid.cell_starts.begin());
  grid.rays.resize(rays.size());
  for (const auto& [cell, ray] : rays) grid.rays[grid.cell_starts[cell + 1]++] = ray;
  grid.cell_starts.pop_back();
}

}  // namespace

absl::Status Validate(const Lidar& lidar) {
  const std::vector<double>& elevations = lidar.beam_elevations;
  if (elevations.size() < 2 || !std::ranges::is_sorted(elevations) ||
      !std::ranges::all_of(elevations, [](double degrees) { return std::abs(degrees) <= 90; })) {
    return InvalidArgumentError(
        "lidar.beam_elevations must have at least 2 ascending values in [-90, 90]");
  }
  const double ray_count =
      lidar.pattern == ScanPattern::kRaster
          ? static_cast<double>(elevations.size()) * lidar.horizontal_fov / lidar.azimuth_step
          : static_cast<double>(lidar.ray_count);
  for (const auto& [name, value, min, max] :
       {std::tuple<const char*, double, double, double>{"horizontal_fov", lidar.horizontal_fov, 1,
                                                        360},
        {"azimuth_step", lidar.azimuth_step, 0.01, 10},
        {"ray_count", ray_count, 1, kMaxRayCount},
        {"max_range", lidar.max_range, 1, 500},
        {"detection_range", lidar.detection_range, 1, 1e6},
        {"range_noise", lidar.range_noise, 0, 1},
        {"beam_range_offset", lidar.beam_range_offset, 0, 1},
        {"beam_angle_offset", lidar.beam_angle_offset, 0, 1},
        {"divergence", lidar.divergence, 0, 2},
        {"dropout_probability", lidar.dropout_probability, 0, 1},
        {"mixed_return_probability", lidar.mixed_return_probability, 0, 1}}) {
    if (!(value >= min && value <= max))
      return InvalidArgumentError("lidar.{} must be in [{}, {}], got {}", name, min, max, value);
  }
  return absl::OkStatus();
}

std::vector<double> MakeUniformElevations(int count, double lowest, double highest) {
  std::vector<double> elevations(count);
  for (int i = 0; i < count; ++i) elevations[i] = std::lerp(lowest, highest, i / (count - 1.0));
  return elevations;
}

Lidar SampleLidar(uint64_t seed) {
  Sampler random(seed);
  Lidar lidar{.max_range = random(70, 120),
              .detection_range = random.SampleLogUniform(40, 130),
              .range_noise = random.SampleLogUniform(0.006, 0.03),
              .beam_range_offset = random(0, 0.012),
              .beam_angle_offset = random(0, 0.05),
              .divergence = random.SampleLogUniform(0.06, 0.3),
              .dropout_probability = random.SampleLogUniform(0.003, 0.1),
              .mixed_return_probability = random(0, 0.45)};
  SampleBeamLayout(random, lidar);
  return lidar;
}

RayGrid GenerateRays(const Lidar& lidar, Random calibration, Random& random) {
  RayGrid grid{.min_azimuth = static_cast<float>(Radians(-lidar.horizontal_fov / 2))};
  if (lidar.pattern == ScanPattern::kRaster) {
    GenerateRasterRays(lidar, calibration, random, grid);
  } else {
    GenerateNonRepetitiveRays(lidar, random, grid);
  }
  return grid;
}

}  // namespace anyview::world
