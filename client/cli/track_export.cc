#include "client/cli/track_export.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/sort.h"
#include "core/base/status_macros.h"
#include "core/detect/leveled_sweep.h"
#include "core/detect/region.h"
#include "core/detect/scene.h"
#include "core/io/sequence/sequence_writer.h"

namespace anyview::cli {
namespace {

// A box with fewer points above the ground is too uncertain to learn from.
constexpr size_t kMinLabeledPointCount = 5;
// A relabelled track under this fraction of its class's length is taken to be a fragment.
constexpr double kMinRelativeLength = 0.45;

bool IsClassLabel(std::string_view label) {
  return label != kIgnoreLabel && label != kClutterLabel;
}

// Whether `cluster` could be a partial view of an object of `size` that stands on the ground.
bool ResemblesSize(const Cluster& cluster, const Vec3& size) {
  const double top = cluster.clearance + cluster.box.size.z;
  return cluster.box.size.x >= 0.4 * size.y && cluster.box.size.x <= 1.3 * size.x + 0.3 &&
         cluster.box.size.y <= 1.3 * size.y + 0.3 && top >= 0.5 * size.z &&
         top <= 1.3 * size.z + 0.2;
}

// Returns the sweep in a level frame with the sensor's position and yaw, where boxes are upright.
// The result's pose maps that frame to the site's.
PointCloud LevelAtSensor(PointCloud cloud, const Pose& site_pose) {
  const Vec3 forward = Rotation(site_pose.orientation)({1, 0, 0});
  const double yaw = std::atan2(forward.y, forward.x);
  const YawRotation rotation(yaw);
  PointCloud leveled{.pose = Pose{site_pose.position, MakeQuaternionFromRollPitchYaw(0, 0, yaw)}};
  cloud.pose = Pose{.orientation = site_pose.orientation};
  ForEachReturn(cloud, [&](size_t row, const Vec3& point) {
    leveled.points.push_back(rotation.ApplyInverse(point));
    if (!cloud.intensity.empty()) leveled.intensity.push_back(cloud.intensity[row]);
  });
  RoundToFloats(leveled);
  return leveled;
}

// Sets the point counts of `boxes`, and removes the empty ones.
absl::Status CountBoxPoints(const PointCloud& cloud, std::vector<LabeledBox>& boxes) {
  ASSIGN_OR_RETURN(const LeveledSweep leveled, LevelSweep(cloud));
  const PillarGrid grid(leveled.points);
  for (LabeledBox& labeled : boxes) {
    Box box = AddBoxTolerance(labeled.box);
    box.centre = box.centre - leveled.sensor;
    size_t count = 0;
    ForEachVoxelIn(grid, box,
                   [&](uint32_t, uint32_t voxel) { count += grid.GetPointIndices(voxel).size(); });
    labeled.point_count = count;
    if (count < kMinLabeledPointCount && labeled.label != kClutterLabel)
      labeled.label = kIgnoreLabel;
  }
  std::erase_if(boxes, [](const LabeledBox& labeled) { return labeled.point_count == 0U; });
  return absl::OkStatus();
}

// Training takes whatever has no box as clutter. An object that the model missed, such as a parked
// one of a new class, has no track, so every untracked cluster of a class's size is ignored.
absl::Status IgnoreUntrackedClusters(const PointCloud& cloud,
                                     const std::map<std::string, Vec3>& class_sizes,
                                     std::vector<LabeledBox>& boxes) {
  ASSIGN_OR_RETURN(const Scene scene, Segment(cloud));
  const size_t tracked_count = boxes.size();
  for (const Cluster& cluster : scene.clusters) {
    const Box box = ExpandFootprint(cluster.box, 0.05);
    const auto resembles = [&](const auto& entry) { return ResemblesSize(cluster, entry.second); };
    const auto overlaps = [&](const LabeledBox& labeled) {
      return ComputeFootprintOverlap(labeled.box, box) > 0;
    };
    if (std::ranges::any_of(class_sizes, resembles) &&
        std::ranges::none_of(std::span(boxes).first(tracked_count), overlaps)) {
      boxes.push_back(
          {.label = std::string(kIgnoreLabel), .box = box, .point_count = cluster.rows.size()});
    }
  }
  return absl::OkStatus();
}

// Replaces the points and the boxes of `sweep`. `boxes` are in the site's frame.
absl::Status LabelSweep(const Pose& site_pose, std::vector<LabeledBox> boxes,
                        const std::map<std::string, Vec3>& class_sizes, LabeledSweep& sweep) {
  sweep.cloud = LevelAtSensor(std::move(sweep.cloud), site_pose);
  RETURN_IF_ERROR(CountBoxPoints(sweep.cloud, boxes));
  RETURN_IF_ERROR(IgnoreUntrackedClusters(sweep.cloud, class_sizes, boxes));
  std::erase_if(boxes, [](const LabeledBox& labeled) { return labeled.label == kClutterLabel; });

  const Pose pose = *std::exchange(sweep.cloud.pose, std::nullopt);
  const auto& [x, y, z, w] = pose.orientation;
  for (LabeledBox& labeled : boxes) {
    labeled.box.centre = labeled.box.centre - pose.position;
    labeled.box = TransformBox(labeled.box, {.orientation = {-x, -y, -z, w}});
  }
  // A pose that the input did not have would claim that the sensor stands still.
  if (sweep.info.pose) sweep.info.pose = pose;
  sweep.info.is_labeled = true;
  sweep.info.boxes = std::move(boxes);
  return absl::OkStatus();
}

}  // namespace

void TrackExporter::Add(const InputSweep& input, const TrackUpdate& update) {
  if (update.sensors.empty()) return;
  const SensorStatus& sensor = update.sensors[0];
  if (input.index % stride_ == 0 && !sensor.blind)
    sweeps_.push_back({input.read_index, input.sweep.timestamp, log_.time(), sensor.pose});
  std::optional<PillarGrid> grid;
  LeveledSweep leveled;
  for (const Track& track : update.tracks) {
    if (track.coasting) continue;
    TrackView& view =
        views_[track.id].emplace_back(TrackView{log_.time(), track.estimated_box, track.velocity});
    if (!labels_.HasDecision(track.id)) continue;
    if (!grid) {
      leveled = input.Level(sensor.pose);
      grid.emplace(leveled.points);
    }
    view.visible_box = MeasureVisibleBox(view, *grid, leveled.sensor);
  }
}

std::vector<TrackExporter::LabeledTrack> TrackExporter::LabelTracks() const {
  std::vector<LabeledTrack> tracks;
  tracks.reserve(views_.size());
  for (const auto& [id, views] : views_) {
    const TrackSummary& summary = log_.tracks().at(id);
    const std::string label = labels_.GetLabel(summary);
    const bool needs_refit = IsClassLabel(label) && label != summary.GetDisplayLabel();
    tracks.push_back({id, label, needs_refit, views});
    if (needs_refit) RefitBoxes(tracks.back().views);
  }
  // An unknown object often has a second, brief track on one of its parts.
  const std::map<std::string, Vec3> class_sizes = ComputeClassSizes(tracks);
  for (LabeledTrack& track : tracks) {
    if (track.is_refitted &&
        track.views.back().box.size.x < kMinRelativeLength * class_sizes.at(track.label).x)
      track.label = kIgnoreLabel;
  }
  return tracks;
}

std::map<std::string, Vec3> TrackExporter::ComputeClassSizes(std::span<const LabeledTrack> tracks) {
  std::map<std::string, Vec3> class_sizes;
  for (double Vec3::* axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    std::map<std::string, std::vector<double>> sides;
    for (const LabeledTrack& track : tracks) {
      if (!IsClassLabel(track.label)) continue;
      for (const TrackView& view : track.views) sides[track.label].push_back(view.box.size.*axis);
    }
    for (const auto& [label, values] : sides)
      class_sizes[label].*axis = ComputeQuantile(values, 0.5);
  }
  return class_sizes;
}

std::vector<std::vector<LabeledBox>> TrackExporter::MakeTrackBoxes(
    std::span<const LabeledTrack> tracks) const {
  std::vector<std::vector<LabeledBox>> boxes(sweeps_.size());
  for (const auto& [id, label, is_refitted, views] : tracks) {
    const auto begin = std::ranges::lower_bound(sweeps_, views.front().time - kMaxViewGapSeconds,
                                                {}, &ExportedSweep::time);
    const auto end = std::ranges::upper_bound(sweeps_, views.back().time + kMaxViewGapSeconds, {},
                                              &ExportedSweep::time);
    for (auto sweep = begin; sweep != end; ++sweep) {
      const auto [box, is_certain] = EstimateBoxAtTime(views, sweep->time);
      boxes[sweep - sweeps_.begin()].push_back(
          {.label = is_certain || label == kClutterLabel ? label : std::string(kIgnoreLabel),
           .box = box,
           .track = std::to_string(id)});
    }
  }
  return boxes;
}

absl::StatusOr<std::string> TrackExporter::Write(SequenceReader& reader,
                                                 const std::filesystem::path& directory) const {
  if (sweeps_.empty()) return InvalidArgumentError("--export: there is no sweep to export");
  const std::vector<LabeledTrack> tracks = LabelTracks();
  const std::map<std::string, Vec3> class_sizes = ComputeClassSizes(tracks);
  std::vector<std::vector<LabeledBox>> boxes = MakeTrackBoxes(tracks);
  const Execution execution = MakeExecutionWithProgress(1);
  SequenceWriter writer(directory, 0, SweepFileFormat::kPly);
  std::map<std::string, size_t> box_counts;
  size_t read_count = 0;
  for (size_t i = 0; i < sweeps_.size(); ++i) {
    absl::StatusOr<std::optional<LabeledSweep>> read = std::nullopt;
    for (; read_count <= sweeps_[i].read_index; ++read_count) read = reader.ReadNext();
    RETURN_IF_ERROR(read.status());
    if (!read->has_value())
      return InvalidArgumentError(
          "--export: the inputs ended after {} of {} sweeps when read again", i, sweeps_.size());
    LabeledSweep& sweep = **read;
    sweep.info.timestamp = sweeps_[i].timestamp;
    RETURN_IF_ERROR(LabelSweep(sweeps_[i].pose, std::move(boxes[i]), class_sizes, sweep));
    std::vector<size_t> point_counts;
    point_counts.reserve(sweep.info.boxes.size());
    for (const LabeledBox& box : sweep.info.boxes) {
      point_counts.push_back(*box.point_count);
      ++box_counts[box.label];
    }
    RETURN_IF_ERROR(writer.AppendSweep(sweep, point_counts));
    execution.progress("exporting", i + 1, sweeps_.size());
  }
  RETURN_IF_ERROR(writer.Finish());
  return fmt::format("{}: {}; boxes: {}", directory.string(),
                     FormatCountWithNoun(sweeps_.size(), "labelled sweep"),
                     FormatLabelCounts(box_counts));
}

}  // namespace anyview::cli
