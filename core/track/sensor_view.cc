#include "core/track/sensor_view.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>

#include "core/base/stage_timer.h"
#include "core/base/status_macros.h"
#include "core/detect/box.h"
#include "core/detect/detector.h"
#include "core/detect/sweep_classification.h"

namespace anyview {
namespace {

constexpr double kLearningIntervalSeconds = 0.45;
// A pillar that starts higher is a canopy or a ceiling, which says nothing of the cell below it.
constexpr float kMaxObstacleBottom = 2.2F;
// Without poses, a sensor is fixed if this fraction of its obstacles is in occupied cells.
constexpr double kMinFixedOverlap = 0.75;
constexpr double kMinStillFixedOverlap = 0.6;
// Between updates, a proposal is scored only if this fraction of its pillars is not background.
constexpr double kMinForegroundFraction = 0.1;
constexpr double kForegroundLinkCellSize = 0.5;
constexpr uint32_t kMinClusterPointCount = 10;
constexpr double kMaxPredictionRange = 300;

std::optional<uint32_t> GetObstacleCell(const ProposedSweep& sweep, uint32_t index) {
  const Pillar& pillar = sweep.grid.pillars()[index];
  if (pillar.is_sparse || pillar.bottom > kMaxObstacleBottom || sweep.is_mount_pillar[index] != 0)
    return std::nullopt;
  return OccupancyGrid::GetCellIndex(pillar.x, pillar.y);
}

// The box is in the leveled frame, and extends down to the ground.
Observation MakeClusterObservation(const PillarGrid& grid, std::span<const uint32_t> pillars) {
  Observation observation{.clearance = kInfinity};
  std::vector<Vec3> positions;
  double ground_z = kInfinity;
  for (const uint32_t index : pillars) {
    const Pillar& pillar = grid.pillars()[index];
    observation.point_count += pillar.point_count;
    observation.clearance = std::min<double>(observation.clearance, pillar.bottom);
    ground_z = std::min<double>(ground_z, pillar.ground_z);
    for (uint32_t v = pillar.voxel_begin; v < pillar.voxel_end; ++v) {
      observation.voxels.push_back(v);
      positions.push_back(grid.voxels()[v].position());
    }
  }
  const double heading = FitHeading(positions);
  positions.push_back({positions[0].x, positions[0].y, ground_z});
  observation.box = ExpandFootprint(FitBox(positions, heading), PillarGrid::kCellSize / 2);
  return observation;
}

}  // namespace

absl::StatusOr<SensorView> SensorView::Create(const Model& model, const PointCloud& cloud,
                                              const Sensor& sensor, double timestamp, double time) {
  SensorView view;
  view.cloud_ = &cloud;
  SensorState& state = view.state_ = sensor.state;
  view.has_moved_ = state.BeginSweep(cloud.pose, timestamp, time);
  const auto select_ground = [&](const std::optional<Plane>& estimate,
                                 std::span<const Vec3> samples) {
    return state.SelectGround(estimate, samples);
  };
  ASSIGN_OR_RETURN(LeveledSweep leveled, LevelSweepForModel(model, cloud, {}, select_ground));
  view.has_moved_ = view.has_moved_ || leveled.is_map || state.knocked_time == time;
  view.sweep_ = std::make_unique<ProposedSweep>(std::move(leveled), GetMaxProposalLength(model));
  StageTimer::EndStage("clusters");

  const LeveledSweep& sweep = view.sweep_->leveled;
  constexpr size_t kStride = 8;
  size_t return_count = 0;
  for (size_t i = 0; i < sweep.points.size(); i += kStride) {
    const LeveledPoint& p = sweep.points[i];
    return_count += p.x * p.x + p.y * p.y + p.z * p.z > 1 ? kStride : 0;
  }
  const bool is_blind =
      state.CheckBlindness(static_cast<double>(return_count), time - sensor.state.time);
  view.is_learning_ = !is_blind && time - state.learning_time >= kLearningIntervalSeconds;
  state.SetFixed(!view.has_moved_ && (state.is_fixed || (cloud.pose && view.is_learning_)));
  view.status_ = {.pose = sweep.scene.pose,
                  .ground = sweep.scene.ground,
                  .points_used = sweep.points.size(),
                  .points_dropped = sweep.scene.points_dropped,
                  .fixed = state.is_fixed,
                  .blind = is_blind,
                  .out_of_level = state.IsOutOfLevel()};
  return view;
}

bool SensorView::is_frame_at_rest() const {
  return cloud_->pose || sweep_->leveled.is_map || state_.is_fixed;
}

Box SensorView::ToLeveledBox(Box box) const {
  box.centre = box.centre - position();
  return box;
}

// Connected components of the obstacles that are not background. Each is a list of pillars.
std::vector<std::vector<uint32_t>> SensorView::ClusterForeground(
    const OccupancyGrid& background) const {
  const std::span<const Pillar> pillars = sweep_->grid.pillars();
  std::vector<uint32_t> foreground;
  for (uint32_t index = 0; index < pillars.size(); ++index) {
    const std::optional<uint32_t> cell = GetObstacleCell(*sweep_, index);
    if (cell && !background.IsBackground(*cell)) foreground.push_back(index);
  }
  DisjointSets sets(foreground.size());
  absl::flat_hash_map<std::pair<int, int>, uint32_t> first_in_cell;
  for (uint32_t i = 0; i < foreground.size(); ++i) {
    const auto x = static_cast<int>(std::floor(pillars[foreground[i]].x / kForegroundLinkCellSize));
    const auto y = static_cast<int>(std::floor(pillars[foreground[i]].y / kForegroundLinkCellSize));
    const auto [first, is_new] = first_in_cell.try_emplace({x, y}, i);
    sets.Unite(first->second, i);
    for (int n = 0; n < 9 && is_new; ++n) {
      const auto neighbor = first_in_cell.find({x + n % 3 - 1, y + n / 3 - 1});
      if (neighbor != first_in_cell.end()) sets.Unite(neighbor->second, i);
    }
  }
  const Partition components(sets);
  std::vector<std::vector<uint32_t>> clusters;
  for (size_t c = 0; c < components.size(); ++c) {
    uint32_t point_count = 0;
    for (const uint32_t i : components[c]) point_count += pillars[foreground[i]].point_count;
    if (point_count < kMinClusterPointCount) continue;
    std::vector<uint32_t>& cluster = clusters.emplace_back(components[c].size());
    std::ranges::transform(components[c], cluster.begin(),
                           [&](uint32_t i) { return foreground[i]; });
  }
  return clusters;
}

std::vector<Observation> SensorView::Observe(const Model& model, const OccupancyGrid& background,
                                             std::span<const Box> predictions) {
  ProposedSweep& sweep = *sweep_;
  if (sweep.leveled.may_be_upside_down) return {};
  const bool has_background = state_.is_fixed && background.update_count > 1;
  std::vector<std::vector<uint32_t>> clusters;
  if (has_background) clusters = ClusterForeground(background);
  StageTimer::EndStage("background");

  std::vector<Observation> observations;
  std::vector<uint8_t> is_detected(sweep.grid.voxels().size());
  if (model.detector) {
    // All proposals are scored at each update, so an object that was absorbed is still found.
    const auto is_background = [&](std::span<const uint32_t> pillars) {
      const auto foreground_count = std::ranges::count_if(pillars, [&](uint32_t index) {
        const std::optional<uint32_t> cell = GetObstacleCell(sweep, index);
        return cell ? !background.IsBackground(*cell)
                    : sweep.grid.pillars()[index].bottom <= kMaxObstacleBottom;
      });
      return static_cast<double>(foreground_count) <
             kMinForegroundFraction * static_cast<double>(pillars.size());
    };
    if (has_background && !is_learning_) std::erase_if(sweep.proposals, is_background);
    for (const std::vector<uint32_t>& cluster : clusters)
      sweep.AddProposal(cluster, model.detector->max_length);
    std::vector<Box> expected;
    for (const Box& prediction : predictions) {
      const Box box = ToLeveledBox(prediction);
      if (Length(box.centre) < kMaxPredictionRange) expected.push_back(box);
    }
    Detector detector(*model.detector, model.classes.size());
    for (Detection& detection : detector.Detect(sweep, detector.ScoreProposals(sweep), expected)) {
      for (const uint32_t voxel : detection.voxels) is_detected[voxel] = 1;
      if (detection.objectness() > 0.5F) detected_boxes_.push_back(detection.box);
      const uint32_t point_count = sweep.grid.CountPoints(detection.voxels);
      observations.push_back({detection.box, std::move(detection.probabilities),
                              std::move(detection.voxels), point_count});
    }
    sweep.proposals.clear();  // They refer to `clusters`.
  } else if (!has_background || is_learning_) {
    const Partition& all = sweep.hierarchy.clusters;
    clusters.clear();
    for (size_t c = 0; c < all.size(); ++c) {
      if (sweep.is_mount_pillar[all[c][0]] == 0)
        clusters.emplace_back(all[c].begin(), all[c].end());
    }
  }
  for (const std::vector<uint32_t>& cluster : clusters) {
    const auto detected_count = std::ranges::count_if(cluster, [&](uint32_t index) {
      return is_detected[sweep.grid.pillars()[index].voxel_begin] != 0;
    });
    if (2 * detected_count >= std::ssize(cluster)) continue;
    Observation observation = MakeClusterObservation(sweep.grid, cluster);
    if (observation.point_count >= kMinClusterPointCount)
      observations.push_back(std::move(observation));
  }
  std::erase_if(observations, [](const Observation& observation) {
    return std::max(observation.box.size.x, observation.box.size.z) > kMaxTrackedSize;
  });
  for (Observation& observation : observations)
    observation.box.centre = observation.box.centre + position();
  return observations;
}

PointCloud SensorView::CropPoints(const Model& model, const Observation& observation) const {
  std::vector<uint32_t> rows;
  rows.reserve(observation.point_count);
  for (const uint32_t voxel : observation.voxels) {
    for (const uint32_t index : sweep_->grid.GetPointIndices(voxel))
      rows.push_back(sweep_->leveled.rows[index]);
  }
  return CropForClassifier(model, *cloud_, sweep_->leveled.scene.pose, std::move(rows));
}

double SensorView::ComputeVisibility(const Box& box) const {
  if (status_.blind) return 0;
  const Box leveled = ToLeveledBox(box);
  if (sweep_->leveled.is_map || !(Length(leveled.centre) < kMaxPredictionRange))
    return sweep_->leveled.is_map ? 1 : 0;
  return sweep_->depth_image.ComputeVisibleFraction(leveled);
}

void SensorView::Commit(std::span<const Box> classified, Sensor& sensor) {
  OccupancyGrid& background = sensor.background;
  if (has_moved_) {
    background = {};
    state_.learning_time = state_.time;
  } else if (is_learning_) {
    state_.learning_time = state_.time;
    std::vector<uint8_t> is_object(sweep_->grid.pillars().size());
    for (const Box& box : detected_boxes_) {
      ForEachVoxelIn(sweep_->grid, AddBoxTolerance(box),
                     [&](uint32_t pillar, uint32_t) { is_object[pillar] = 1; });
    }
    std::vector<uint32_t> occupied;
    double static_count = 0;
    double overlap_count = 0;
    for (uint32_t index = 0; index < is_object.size(); ++index) {
      const std::optional<uint32_t> cell = GetObstacleCell(*sweep_, index);
      if (!cell) continue;
      occupied.push_back(*cell);
      if (is_object[index] != 0) continue;
      ++static_count;
      overlap_count += !background.cells.empty() && background.cells[*cell] > 0 ? 1 : 0;
    }
    if (!cloud_->pose && !background.cells.empty()) {
      const double min_overlap = state_.is_fixed ? kMinStillFixedOverlap : kMinFixedOverlap;
      state_.SetFixed(overlap_count >= min_overlap * static_count);
      if (!state_.is_fixed) background.update_count = 0;
    }
    background.Update(occupied);
    for (const Box& box : classified) background.Erase(ExpandFootprint(ToLeveledBox(box), 0.2));
  }
  sensor.state = state_;
  StageTimer::EndStage("background");
}

}  // namespace anyview
