#include "core/track/sweep_sensors.h"

#include <algorithm>
#include <span>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/track/sensor_state.h"

namespace anyview {
namespace {

constexpr double kMaxSensorCoordinate = 1e9;

// Returns the points of `chunks` in the frame of the first one.
PointCloud MergeChunks(std::span<const PointCloud* const> chunks) {
  const PointCloud& first = *chunks[0];
  PointCloud merged{.origin = first.origin, .pose = first.pose};
  const Pose pose = first.pose.value_or(Pose{});
  const Rotation rotation(pose.orientation);
  size_t point_count = 0;
  bool has_intensity = true;
  for (const PointCloud* chunk : chunks) {
    point_count += chunk->size();
    has_intensity = has_intensity && chunk->intensity.size() == chunk->size();
    merged.single_precision = merged.single_precision || chunk->single_precision;
  }
  merged.points.reserve(point_count);
  for (const PointCloud* chunk : chunks) {
    const size_t offset = merged.size();
    merged.points.insert(merged.points.end(), chunk->points.begin(), chunk->points.end());
    if (has_intensity)
      merged.intensity.insert(merged.intensity.end(), chunk->intensity.begin(),
                              chunk->intensity.end());
    if (chunk->pose == first.pose && chunk->origin == first.origin) continue;
    ForEachReturn(*chunk, [&](size_t row, const Vec3& world) {
      merged.points[offset + row] = rotation.ApplyInverse(world - pose.position) - first.origin;
    });
  }
  return merged;
}

}  // namespace

absl::StatusOr<SensorClouds> SensorClouds::Create(const Sweep& sweep) {
  if (sweep.chunks.size() > kMaxSweepChunkCount) {
    return MakeError(reason::kTooLarge, "the sweep has {} chunks; the limit is {}",
                     sweep.chunks.size(), kMaxSweepChunkCount);
  }
  std::vector<std::vector<const PointCloud*>> groups;
  size_t point_count = 0;
  for (const PointCloud& chunk : sweep.chunks) {
    RETURN_IF_ERROR(Validate(chunk));
    if (chunk.points.empty() && !chunk.pose) continue;
    point_count += chunk.size();
    if (!groups.empty() && chunk.pose.has_value() != groups[0][0]->pose.has_value())
      return MakeError(reason::kBadPose, "some chunks of the sweep have a pose and others do not");
    const Vec3 position = chunk.pose.value_or(Pose{}).position;
    if (Length(position) > kMaxSensorCoordinate) {
      return MakeError(reason::kBadPose, "pose.position must be within {} m of the origin",
                       kMaxSensorCoordinate);
    }
    // The sectors of a moving sensor are each near the previous one.
    auto group = std::ranges::find_if(groups, [&](const auto& chunks) {
      return Length(chunks.back()->pose.value_or(Pose{}).position - position) <=
             kSameSensorDistance;
    });
    if (group == groups.end() && groups.size() == kMaxSensorCount) {
      return MakeError(reason::kTooLarge, "the sweep has chunks from more than {} sensors",
                       kMaxSensorCount);
    }
    (group == groups.end() ? groups.emplace_back() : *group).push_back(&chunk);
  }
  if (point_count > kMaxSweepPointCount) {
    return MakeError(reason::kTooLarge, "the sweep has {} points; the limit is {}", point_count,
                     kMaxSweepPointCount);
  }
  SensorClouds result;
  result.clouds_.reserve(groups.size());
  for (const std::vector<const PointCloud*>& chunks : groups) {
    result.clouds_.push_back(
        chunks.size() == 1 ? chunks[0] : &result.merged_.emplace_back(MergeChunks(chunks)));
  }
  return result;
}

}  // namespace anyview
