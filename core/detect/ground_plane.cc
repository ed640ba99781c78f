#include "core/detect/ground_plane.h"

#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <bit>

#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/cloud/lattice.h"
#include "core/kernels/auto_vectorize.h"

namespace anyview {
namespace {

constexpr size_t kMaxReturnSamples = 4096;
constexpr size_t kMaxRansacSamples = 1024;
constexpr int kMinRansacIterations = 80;
constexpr int kMaxRansacIterations = 400;
constexpr double kInlierDistance = 0.12;
constexpr double kMinSupportFraction = 0.02;

struct PlaneCriteria {
  double max_tilt_degrees;
  // Higher is better. Proportional to the number of points.
  absl::FunctionRef<double(const Plane&, std::span<const Vec3>)> score;
  // Called only for a plane that would become the best so far.
  absl::FunctionRef<bool(const Plane&)> verify;
};

// A least-squares fit to the inliers of `plane`. Returns nullopt if they are nearly collinear, like
// the base of a wall.
std::optional<Plane> RefitPlane(const Plane& plane, std::span<const Vec3> points) {
  const Rotation rotation(ComputeLevelingPose(plane).orientation);
  double count = 0;
  Vec3 mean;
  Vec3 x_moments;
  Vec3 y_moments;
  for (const Vec3& point : points) {
    if (std::abs(plane.ComputeHeight(point)) >= kInlierDistance) continue;
    const Vec3 p = rotation(point);
    ++count;
    mean = mean + p;
    x_moments = x_moments + p * p.x;
    y_moments = y_moments + p * p.y;
  }
  mean = mean * (1 / count);
  const Vec3 x = x_moments * (1 / count) - mean * mean.x;
  const Vec3 y = y_moments * (1 / count) - mean * mean.y;
  const double determinant = x.x * y.y - x.y * x.y;
  if (!(determinant > 0.04 * (x.x + y.y))) return std::nullopt;
  const Vec3 up{y.z * x.y - x.z * y.y, x.z * x.y - y.z * x.x, determinant};
  const Vec3 normal = up * (1 / Length(up));
  return Plane{rotation.ApplyInverse(normal), -Dot(normal, mean)};
}

// The ground may be a small fraction of the samples, so most hypotheses are guided: a horizontal
// plane through one sample, or a plane through three that are close together. The normal is NaN if
// the three are collinear.
Plane DrawHypothesis(std::span<const Vec3> samples, int iteration, Random& random) {
  const auto draw = [&] { return samples[random.SampleIndex(samples.size())]; };
  const Vec3 first = draw();
  if (iteration % 4 == 0) return {{0, 0, 1}, -first.z};
  std::array<Vec3, 2> offsets;
  for (Vec3& nearest : offsets) {
    nearest = draw() - first;
    for (int i = 0; i < (iteration % 4 == 1 ? 0 : 8); ++i) {
      const Vec3 offset = draw() - first;
      if (Dot(offset, offset) < Dot(nearest, nearest)) nearest = offset;
    }
  }
  const Vec3 cross = Cross(offsets[0], offsets[1]);
  const Vec3 normal = cross * std::copysign(1 / Length(cross), cross.z);
  return {normal, -Dot(normal, first)};
}

std::optional<Plane> RunRansac(std::span<const Vec3> samples, const PlaneCriteria& criteria) {
  if (samples.size() < 3) return std::nullopt;
  samples = samples.first(std::min(samples.size(), kMaxRansacSamples));
  const double min_normal_z = std::cos(Radians(criteria.max_tilt_degrees));
  Random random(0);
  std::optional<Plane> best;
  double best_score = kMinSupportFraction * static_cast<double>(samples.size());
  for (int iteration = 0; iteration < kMaxRansacIterations; ++iteration) {
    // The larger the best plane's support, the sooner a better one would have been drawn.
    if (iteration >= kMinRansacIterations &&
        iteration * best_score > 15 * static_cast<double>(samples.size()))
      break;
    std::optional<Plane> plane = DrawHypothesis(samples, iteration, random);
    if (!(plane->normal.z >= min_normal_z)) continue;
    // Preemptive RANSAC: most hypotheses are rejected on a quarter of the samples.
    if (4 * criteria.score(*plane, samples.first(samples.size() / 4)) < 0.8 * best_score ||
        criteria.score(*plane, samples) < 0.95 * best_score)
      continue;
    if (best && Dot(plane->normal, best->normal) > std::cos(Radians(0.3)) &&
        std::abs(plane->offset - best->offset) < kInlierDistance / 2)
      continue;
    for (int round = 0; round < 2 && plane; ++round) plane = RefitPlane(*plane, samples);
    if (!plane || plane->normal.z < min_normal_z) continue;
    if (const double score = criteria.score(*plane, samples);
        score > best_score && criteria.verify(*plane)) {
      best_score = score;
      best = plane;
    }
  }
  return best;
}

// The first sample in each 50 cm cell, so that a surface counts by its area and not its range.
std::vector<Vec3> DeduplicateByCell(std::span<const Vec3> samples) {
  const Lattice lattice(0.5);
  absl::flat_hash_set<uint64_t> cells(kMaxRansacSamples);
  std::vector<Vec3> distinct;
  for (size_t i = 0; i < samples.size() && distinct.size() < kMaxRansacSamples; ++i) {
    if (cells.insert(HashCell(lattice.Quantize(samples[i]).value_or(Cell{}))).second)
      distinct.push_back(samples[i]);
  }
  return distinct;
}

// The inliers, less the mean count of the slabs just above and below. A slice through vertical
// surfaces scores 0. The factor normal.z prefers the floor to a wall when the sensor is tilted.
double ScoreSheet(const Plane& plane, std::span<const Vec3> points) {
  const int64_t score = RunVectorized([&] {
    int64_t sum = 0;
    for (const Vec3& p : points) {
      const double distance = std::abs(plane.ComputeHeight(p));
      sum += (distance < kInlierDistance ? 3 : 0) - (distance < 3 * kInlierDistance ? 1 : 0);
    }
    return sum;
  });
  return static_cast<double>(score) * plane.normal.z / 2;
}

bool IsPlausibleGround(const Plane& plane, std::span<const Vec3> samples) {
  // Columns of 50 cm, which wrap around at 64 m.
  constexpr size_t kSide = 128;
  enum : uint8_t { kHasInlier = 1, kIsObstructed = 2 };
  std::vector<uint8_t> columns(kSide * kSide);
  const auto get_column = [&](double x, double y) -> uint8_t& {
    const auto get_index = [](double value) {
      return static_cast<size_t>(2 * value + 4096) % kSide;
    };
    return columns[get_index(y) * kSide + get_index(x)];
  };
  const Rotation rotation(ComputeLevelingPose(plane).orientation);
  // Among all tilts, some plane touches the edges of a few objects, so a tilt needs more evidence.
  const bool is_tilted = plane.normal.z < std::cos(Radians(5));
  size_t below_count = 0;
  for (const Vec3& sample : samples) {
    const Vec3 p = rotation(sample);
    const double height = p.z + plane.offset;
    below_count += height < -0.5 ? 1 : 0;
    if (std::abs(height) > 1.5) continue;
    if (std::abs(height) < kInlierDistance) get_column(p.x, p.y) |= kHasInlier;
    if (height > 2 * kInlierDistance) get_column(p.x, p.y) |= kIsObstructed;
    if (height > -2 * kInlierDistance && !(is_tilted && height > 2 * kInlierDistance)) continue;
    // A roof or an edge has the rest of its object beside it.
    for (const double y : {p.y - 0.5, p.y, p.y + 0.5}) {
      for (const double x : {p.x - 0.5, p.x, p.x + 0.5}) get_column(x, y) |= kIsObstructed;
    }
  }
  // A wet road mirrors at most what stands on it. A plane above the origin is the ground only if
  // the origin is not the sensor's position, and then nothing is below it.
  const double max_below_fraction = plane.offset > -0.3 ? 0.45 : 0.05;
  if (static_cast<double>(below_count) > max_below_fraction * static_cast<double>(samples.size()))
    return false;
  const auto open_count = std::ranges::count(columns, kHasInlier);
  return open_count >= (is_tilted ? 48 : 12) &&
         (is_tilted ? 4 : 2) * open_count >=
             std::ranges::count(columns, kHasInlier | kIsObstructed);
}

// Writes HashPoint of each point to `hashes`. Returns the number of returns.
size_t HashPoints(std::span<const Vec3> points, std::span<uint32_t> hashes) {
  size_t return_count = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    __builtin_prefetch(&points[std::min(i + 96, points.size() - 1)]);
    hashes[i] = HashPoint(points[i]);
    return_count += IsReturn(points[i]) ? 1 : 0;
  }
  return return_count;
}

}  // namespace

uint32_t HashPoint(const Vec3& p) {
  const auto get_bits = [](double value) { return std::bit_cast<uint64_t>(value); };
  return MixBits(get_bits(p.x) ^ std::rotr(get_bits(p.y), 21) ^ std::rotr(get_bits(p.z), 42)) >> 32;
}

std::vector<Vec3> SampleReturns(const PointCloud& cloud) {
  constexpr int kRowBits = 32;
  std::vector<uint32_t> hashes(cloud.size());
  const auto return_count = static_cast<double>(HashPoints(cloud.points, hashes));
  const auto max_hash = static_cast<uint64_t>(
      0x1p32 * std::min(1.0, static_cast<double>(kMaxReturnSamples) / std::max(1.0, return_count)));
  std::vector<uint64_t> keys;
  for (size_t row = 0; const uint64_t hash : hashes) {
    if (hash < max_hash) keys.push_back(hash << kRowBits | row);
    ++row;
  }
  std::erase_if(keys,
                [&](uint64_t key) { return !IsReturn(cloud.points[static_cast<uint32_t>(key)]); });
  Sort(keys);
  // Rows with equal hashes would be in input order, so a hash is kept only once, and only if all of
  // its points are equal.
  std::vector<size_t> rows;
  for (size_t begin = 0, end = 0; begin < keys.size() && rows.size() < kMaxReturnSamples;
       begin = end) {
    const auto row = static_cast<uint32_t>(keys[begin]);
    bool is_unique = true;
    for (; end < keys.size() && keys[end] >> kRowBits == keys[begin] >> kRowBits; ++end)
      is_unique = is_unique && cloud.points[static_cast<uint32_t>(keys[end])] == cloud.points[row];
    if (is_unique) rows.push_back(row);
  }
  std::vector<Vec3> samples = TransformToWorld(SelectRows(cloud, rows)).points;
  std::erase_if(samples, [](const Vec3& p) { return !IsFinite(p); });
  return samples;
}

std::optional<Plane> FindGroundPlane(std::span<const Vec3> samples, double max_tilt_degrees) {
  const auto verify = [&](const Plane& plane) { return IsPlausibleGround(plane, samples); };
  const std::optional<Plane> plane =
      RunRansac(DeduplicateByCell(samples), {max_tilt_degrees, ScoreSheet, verify});
  // All samples weight the ground near the sensor, which is what its tilt and height refer to.
  return plane ? RefitPlane(*plane, samples).value_or(*plane) : plane;
}

std::optional<Plane> FindSupportingPlane(std::span<const Vec3> samples) {
  // A bonnet or a roof may be the largest plane, but the rest of the vehicle is below it.
  const auto score = [](const Plane& plane, std::span<const Vec3> points) {
    double sum = 0;
    for (const Vec3& p : points) {
      const double height = plane.ComputeHeight(p);
      sum += (std::abs(height) < kInlierDistance ? 1 : 0) - (height < -0.15 ? 8 : 0);
    }
    return sum;
  };
  return RunRansac(samples, {12, score, [](const Plane&) { return true; }});
}

Pose ComputeLevelingPose(const Plane& plane) {
  const auto [x, y, z] = plane.normal;
  const Eigen::Quaterniond q = Eigen::Quaterniond(1 + z, y, -x, 0).normalized();
  return {{0, 0, plane.offset}, {q.x(), q.y(), q.z(), q.w()}};
}

}  // namespace anyview
