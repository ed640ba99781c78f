#include <algorithm>
#include <filesystem>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/file_guard.h"
#include "client/cli/objects.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/sequence/sequence_writer.h"
#include "core/simulate/surface.h"
#include "core/simulate/world/traffic.h"

namespace anyview::cli {
namespace {

constexpr double kSweepsPerSecond = 10;

absl::StatusOr<world::MeshKind> ReadMeshKind(const std::string& name, const ReadOptions& options) {
  ASSIGN_OR_RETURN(const Example object, ReadObject(name, options));
  const absl::StatusOr<Mesh> mesh = BuildSurfaceMesh(object.shape);
  const auto bvh = mesh.ok() ? world::MeshBvh::Create(*mesh) : mesh.status();
  if (!bvh.ok()) return AnnotateStatus(name, bvh.status());
  return world::MeshKind{object.label, *bvh};
}

absl::StatusOr<world::WorldOptions> MakeWorldOptions(const SimulateArguments& arguments) {
  const SensorSpec& sensor = arguments.sensor;
  if (sensor.is_imaging() || sensor.range || sensor.mean_point_count || sensor.ground_margin != 0 ||
      sensor.occluded_fraction != 0) {
    return InvalidArgumentError(
        "the only sensor options for --scenes and --traffic are --beams, --lowest-beam, "
        "--highest-beam, "
        "--angular-step, --range-noise, --height and --tilt");
  }
  RETURN_IF_ERROR(Validate(sensor));
  world::WorldOptions options{
      .layout = arguments.layout, .sensor_height = sensor.height, .sensor_tilt = sensor.tilt};
  if (sensor.beams || sensor.lowest_beam || sensor.highest_beam || sensor.angular_step ||
      sensor.range_noise) {
    const SpinningLidar lidar = std::get<MountedLidar>(sensor.ResolveWithDefaults().sensor).lidar;
    options.lidar = {.beam_elevations = world::MakeUniformElevations(lidar.beams, lidar.lowest_beam,
                                                                     lidar.highest_beam),
                     .azimuth_step = lidar.angular_step,
                     .range_noise = lidar.range_noise};
  }
  for (const std::string& name : arguments.objects) {
    ASSIGN_OR_RETURN(world::MeshKind kind, ReadMeshKind(name, arguments.read_options));
    // Clutter has no boxes, so clutter of the mesh's own kind would contradict the labels.
    for (size_t i = 0; i < world::kKindCount; ++i) {
      const world::KindInfo& info = world::GetKinds()[i];
      if (info.road_class.empty() && info.name == kind.label)
        options.excluded_kinds.push_back(static_cast<world::Kind>(i));
    }
    options.mesh_kinds.push_back(std::move(kind));
  }
  RETURN_IF_ERROR(world::Validate(options));
  const auto max_sweep_count = static_cast<size_t>(
      kSweepsPerSecond * (arguments.traffic ? world::kMaxTrafficDuration : world::kMaxDuration));
  if (arguments.sweep_count > max_sweep_count) {
    return InvalidArgumentError("--sweeps must be at most {}, got {}", max_sweep_count,
                                arguments.sweep_count);
  }
  options.duration = static_cast<double>(arguments.sweep_count - 1) / kSweepsPerSecond;
  return options;
}

// Writes simulate(i) for each i < sweep_count. Unrelated sweeps get no timestamps or track ids.
absl::Status WriteSimulatedSequence(const std::filesystem::path& directory, size_t sweep_count,
                                    const world::WorldOptions& options, int threads,
                                    const std::function<world::SimulatedSweep(size_t)>& simulate) {
  SequenceWriter writer(directory, sweep_count);
  std::vector<absl::Status> statuses(sweep_count);
  MakeExecutionWithProgress(threads).ForEach("simulating", sweep_count, [&](size_t i) {
    LabeledSweep sweep = world::MakeLabeledSweep(options, simulate(i));
    const bool is_unrelated = options.duration == 0;
    if (is_unrelated) sweep.info.timestamp.reset();
    std::vector<size_t> point_counts;
    for (LabeledBox& box : sweep.info.boxes) {
      point_counts.push_back(box.point_count.value_or(0));
      if (is_unrelated) box.track.clear();
    }
    statuses[i] = writer.WriteSweep(i, sweep, point_counts);
  });
  for (const absl::Status& status : statuses) RETURN_IF_ERROR(status);
  RETURN_IF_ERROR(writer.Finish());
  PrintLine(fmt::format("{}: {} labelled sweep{}", directory.string(), sweep_count,
                        sweep_count == 1 ? "" : "s"));
  return absl::OkStatus();
}

}  // namespace

absl::Status RunSimulateScenes(const SimulateArguments& arguments) {
  const std::filesystem::path directory = arguments.output_path;
  if (directory.empty())
    return InvalidArgumentError("{} requires --out DIRECTORY",
                                arguments.traffic ? "--traffic" : "--scenes");
  RETURN_IF_ERROR(CheckNewOrEmptyDirectory("--out", directory));
  ASSIGN_OR_RETURN(const world::WorldOptions options, MakeWorldOptions(arguments));
  const auto get_scene_seed = [&](size_t index) { return Random(arguments.seed, index)(); };
  if (arguments.traffic) {
    const auto traffic = world::GenerateTraffic(options, arguments.seed);
    const size_t sensor_count = arguments.sensor_count;
    // The sensors take turns, at equal intervals.
    const double rate = kSweepsPerSecond * static_cast<double>(sensor_count);
    return WriteSimulatedSequence(
        directory, arguments.sweep_count * sensor_count, options, arguments.threads, [&](size_t i) {
          return world::RenderTraffic(*traffic, static_cast<double>(i) / rate, i % sensor_count);
        });
  }
  if (arguments.sweep_count == 1) {
    return WriteSimulatedSequence(
        directory, arguments.scene_count, options, arguments.threads,
        [&](size_t i) { return world::SimulateSweep(options, get_scene_seed(i)); });
  }
  for (size_t index = 0; index < arguments.scene_count; ++index) {
    const auto scene = world::GenerateScene(options, get_scene_seed(index));
    RETURN_IF_ERROR(WriteSimulatedSequence(
        directory / fmt::format("scene-{:04}", index), arguments.sweep_count, options,
        arguments.threads, [&](size_t i) {
          return world::RenderSweep(*scene, static_cast<double>(i) / kSweepsPerSecond);
        }));
  }
  return absl::OkStatus();
}

}  // namespace anyview::cli
