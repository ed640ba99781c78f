#include "core/train/arrival.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/train/augment.h"

namespace anyview {
namespace {

// Whether the first and second half of the rows are offset horizontally, as in a spinning lidar's
// output.
bool IsInAzimuthOrder(const PointCloud& cloud) {
  const std::span points = cloud.points;
  const auto compute_mean = [](std::span<const Vec3> half) {
    return std::reduce(half.begin(), half.end(), Vec3{}) * (1 / static_cast<double>(half.size()));
  };
  const Vec3 offset = compute_mean(points.first(points.size() / 2)) -
                      compute_mean(points.subspan(points.size() / 2));
  const Vec3 size = ComputeBounds(points).size();
  return std::hypot(offset.x, offset.y) >
         std::max(0.12 * std::hypot(size.x, size.y), std::abs(offset.z) / 2);
}

// Assigns each point to a simulated beam, and returns its beam's position in the firing order.
std::vector<double> SampleBeamSortKeys(const PointCloud& cloud, bool shuffle, double lattice_step,
                                       Random& random) {
  const std::vector<double> elevations = EstimateElevations(cloud, lattice_step, random);
  const auto [min_elevation, max_elevation] = std::ranges::minmax(elevations);
  const double beam_spacing = Radians(random.SampleUniform(0.2, 0.8));
  const double beam_count = (max_elevation - min_elevation) / beam_spacing + 1;
  const double direction = random.SampleBernoulli(0.5) ? 1 : -1;
  const double first_beam = shuffle ? random.SampleUniform(0, beam_count) : 0;
  const double max_jitter = shuffle ? random.SampleUniform(2, 10) : 0;
  const uint64_t jitter_seed = random();
  std::vector<double> keys;
  keys.reserve(cloud.size());
  for (const double elevation : elevations) {
    const double beam = std::floor((elevation - min_elevation) / beam_spacing);
    keys.push_back(direction * (beam < first_beam ? beam + beam_count + max_jitter : beam) +
                   Random(jitter_seed, static_cast<uint64_t>(beam)).SampleUniform(0, max_jitter));
  }
  return keys;
}

}  // namespace

std::vector<size_t> SampleArrivalOrder(const PointCloud& cloud, ArrivalPattern pattern,
                                       double lattice_step, Random& random) {
  if (pattern == ArrivalPattern::kRandom) return random.SamplePermutation(cloud.size());
  std::vector<size_t> rows(cloud.size());
  std::iota(rows.begin(), rows.end(), 0);
  if (pattern == ArrivalPattern::kRecorded || cloud.size() < 2) return rows;
  std::vector<double> keys;
  if (pattern != ArrivalPattern::kAzimuth) {
    keys =
        SampleBeamSortKeys(cloud, pattern == ArrivalPattern::kShuffledBeams, lattice_step, random);
  } else if (IsInAzimuthOrder(cloud)) {
    if (random.SampleBernoulli(0.5)) std::ranges::reverse(rows);
    return rows;
  } else {
    const Vec3 heading = SampleHeading(random);
    for (const Vec3& p : cloud.points) keys.push_back(Dot(p, heading));
  }
  std::ranges::sort(rows, {}, [&](size_t row) { return std::pair(keys[row], row); });
  return rows;
}

}  // namespace anyview
