#include "core/detect/leveled_sweep.h"

#include <algorithm>
#include <array>

#include "core/base/errors.h"
#include "core/base/sort.h"
#include "core/base/stage_timer.h"
#include "core/base/status_macros.h"
#include "core/detect/ground_plane.h"
#include "core/detect/terrain.h"
#include "core/kernels/auto_vectorize.h"

namespace anyview {
namespace {

constexpr double kMaxRangeMeters = 500;
// Some drivers report a no-return as a point a few centimetres from the sensor.
constexpr double kMinRangeMeters = 0.1;
constexpr double kMaxSensorTiltDegrees = 55;
constexpr double kMaxHillsideDegrees = 25;

bool IsInRange(const Vec3& offset) {
  const double squared_range = Dot(offset, offset);
  return (squared_range < kMaxRangeMeters * kMaxRangeMeters) &
         (squared_range > kMinRangeMeters * kMinRangeMeters);
}

// Makes the samples relative to the sensor and drops those out of range.
absl::Status CenterSamples(const Vec3& sensor, std::vector<Vec3>& samples) {
  for (Vec3& p : samples) p = p - sensor;
  const auto far_count =
      std::ranges::count_if(samples, [](const Vec3& p) { return Length(p) >= kMaxRangeMeters; });
  if (2 * far_count > std::ssize(samples)) {
    return MakeError(reason::kWrongScale,
                     "most points are over {} from the sensor: points must be in metres",
                     kMaxRangeMeters);
  }
  std::erase_if(samples, [](const Vec3& p) { return !IsInRange(p); });
  return absl::OkStatus();
}

bool HasCeiling(std::vector<Vec3> samples) {
  for (Vec3& p : samples) p.z = -p.z;
  const std::optional<Plane> plane = FindGroundPlane(samples, kMaxSensorTiltDegrees);
  return plane && plane->offset > 0;
}

void MeasureFieldOfView(std::span<const Vec3> samples, const Rotation& leveling,
                        LeveledSweep& leveled) {
  std::vector<float> slopes;
  for (const Vec3& sample : samples) {
    const Vec3 p = leveling(sample);
    // Returns from the sensor's mount have parallax errors.
    if (const double range = std::sqrt(p.x * p.x + p.y * p.y); range > 1)
      slopes.push_back(static_cast<float>(p.z / range));
  }
  if (slopes.empty()) return;
  Sort(slopes);
  leveled.min_slope = slopes[GetQuantileIndex(0.003, slopes.size())];
  leveled.max_slope = slopes[GetQuantileIndex(0.997, slopes.size())];
}

// Fills leveled.points and leveled.rows with the returns of `sweep` that are in range, at
// rotation(point + sweep.origin) + translation.
void TransformReturns(const PointCloud& sweep, const Rotation& rotation, const Vec3& translation,
                      LeveledSweep& leveled) {
  leveled.points.reserve(sweep.size());
  leveled.rows.reserve(sweep.size());
  constexpr size_t kBlockSize = 256;
  RunVectorized([&] {
    std::array<LeveledPoint, kBlockSize> points{};
    std::array<uint32_t, kBlockSize> rows{};
    std::array<float, kBlockSize> is_kept{};
    for (size_t first = 0; first < sweep.size(); first += kBlockSize) {
      const size_t count = std::min(kBlockSize, sweep.size() - first);
      for (size_t i = 0; i < count; ++i) {
        const Vec3& point = sweep.points[first + i];
        // A point that is not finite is out of range.
        const Vec3 p = rotation(point + sweep.origin) + translation;
        points[i] = {static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z), 0};
        const bool is_zero = std::abs(point.x) + std::abs(point.y) + std::abs(point.z) == 0;
        is_kept[i] = IsInRange(p) & !is_zero ? 1 : 0;
      }
      size_t kept_count = 0;
      for (size_t i = 0; i < count; ++i) {
        __builtin_prefetch(&sweep.points[std::min(first + kBlockSize + i, sweep.size() - 1)]);
        points[kept_count] = points[i];
        rows[kept_count] = first + i;
        kept_count += static_cast<int>(is_kept[i]);
      }
      leveled.points.insert(leveled.points.end(), points.data(), points.data() + kept_count);
      leveled.rows.insert(leveled.rows.end(), rows.data(), rows.data() + kept_count);
    }
  });
}

}  // namespace

Vec3 ComputeSampleMedian(std::span<const Vec3> samples) {
  Vec3 median;
  if (samples.empty()) return median;
  std::vector<double> values(std::min<size_t>(samples.size(), 255));
  for (double Vec3::* axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = samples[i].*axis;
    median.*axis = ComputeQuantile(values, 0.5);
  }
  return median;
}

absl::StatusOr<LeveledSweep> LevelSweep(const PointCloud& sweep, const Background& background,
                                        const GroundSelector& select_ground) {
  RETURN_IF_ERROR(Validate(sweep));
  if (sweep.size() > kMaxSweepPointCount) {
    return MakeError(reason::kTooLarge, "the sweep has {} points; the limit is {}", sweep.size(),
                     kMaxSweepPointCount);
  }
  LeveledSweep leveled{.scene = {.pose = sweep.pose.value_or(Pose{})}};
  Scene& scene = leveled.scene;
  std::vector<Vec3> samples = SampleReturns(sweep);
  // Points are densest around their sensor. If the origin is far from there, it is that of a map.
  const Vec3 median = ComputeSampleMedian(samples);
  leveled.is_map = !samples.empty() && Length(median - scene.pose.position) > kMaxRangeMeters / 4;
  const Vec3 world_sensor = leveled.sensor = leveled.is_map ? median : scene.pose.position;
  RETURN_IF_ERROR(CenterSamples(world_sensor, samples));
  if (leveled.is_map) RETURN_IF_ERROR(CheckFloatSpacing(ComputeFloatSpacing(sweep), 1));

  const bool is_level = sweep.pose || leveled.is_map;
  std::optional<Plane> plane =
      FindGroundPlane(samples, is_level ? kMaxHillsideDegrees : kMaxSensorTiltDegrees);
  if (select_ground) plane = select_ground(plane, samples);
  if (plane) {
    const Vec3 normal = Rotation(scene.pose.orientation).ApplyInverse(plane->normal);
    scene.ground = {Degrees(std::acos(std::min(1.0, normal.z))), plane->offset};
  }
  leveled.may_be_upside_down = !plane && !is_level && HasCeiling(samples);
  if (plane && !is_level) {
    scene.pose = ComputeLevelingPose(*plane);
    plane->normal = {0, 0, 1};
    leveled.sensor = scene.pose.position;
  }
  const Rotation leveling(is_level ? Quaternion{} : scene.pose.orientation);
  MeasureFieldOfView(samples, leveling, leveled);

  // scene.pose is either the sweep's own pose or the leveling.
  TransformReturns(sweep, Rotation(scene.pose.orientation), scene.pose.position - leveled.sensor,
                   leveled);
  scene.points_dropped = sweep.size() - leveled.points.size();
  StageTimer::EndStage("levelling");

  ComputeHeights(plane, leveled.points);
  // The ground is part of the background, so it has to be estimated first.
  if (!background.empty()) {
    for (LeveledPoint& p : leveled.points) {
      if (p.height >= kGroundClearance &&
          background.Contains(leveling.ApplyInverse(p.position()) + world_sensor))
        p.height = 0;
    }
  }
  StageTimer::EndStage("ground");
  return leveled;
}

}  // namespace anyview
