#include <set>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/file_guard.h"
#include "client/cli/objects.h"
#include "client/cli/report/image.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/cloud/cloud_writer.h"
#include "core/io/cloud/shape_file.h"
#include "core/io/dataset/dataset.h"
#include "core/io/files.h"
#include "core/simulate/surface.h"

namespace anyview::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kPictureColumns = 4;
constexpr size_t kMaxPictureViewCount = 24;

struct SimulatedView {
  double azimuth = 0;
  fs::path file;
  size_t point_count = 0;
  Vec3 sensor_position;
  absl::Status status;
  PointCloud cloud;  // Retained only for --picture.
};

// Writes float32 coordinates, which halves the file size, if all points are within 1 km of the
// origin.
absl::Status WriteView(const fs::path& file, const PointCloud& view) {
  PointCloud world_cloud{.points = view.points};
  const Bounds bounds = ComputeBounds(world_cloud.points);
  if (Length(bounds.min) < 1e3 && Length(bounds.max) < 1e3) RoundToFloats(world_cloud);
  return WriteCloud(file, world_cloud);
}

std::vector<SimulatedView> SimulateViews(const SimulateArguments& arguments, const Mesh& mesh,
                                         const std::string& label, size_t object_index,
                                         FileGuard& guard) {
  std::vector<SimulatedView> views(arguments.azimuths.empty() ? arguments.views
                                                              : arguments.azimuths.size());
  MakeExecutionWithProgress(arguments.threads)
      .ForEach("scanning " + label, views.size(), [&](size_t i) {
        // The seed offset separates these random streams from those of `train`.
        Random random(MixBits(arguments.seed) + 2 + object_index, i);
        SimulatedView& result = views[i];
        result.azimuth =
            arguments.azimuths.empty() ? random.SampleUniform(0, 360) : arguments.azimuths[i];
        PointCloud view =
            ScanMesh(mesh, result.azimuth, arguments.sensor.ResolveWithDefaults(), random);
        result.file = HasShapeExtension(arguments.output_path)
                          ? fs::path(arguments.output_path)
                          : fs::path(arguments.output_path) / label /
                                fmt::format("{:04}.{}", i, arguments.output_format);
        result.point_count = view.size();
        result.sensor_position = view.pose.value_or(Pose{}).position;
        if (view.points.empty()) {
          result.status = InvalidArgumentError(
              "no ray intersects the object from azimuth {:g}: check the beams, --range, --height "
              "and --tilt",
              result.azimuth);
        } else if (!arguments.output_path.empty()) {
          result.status = guard.AddOutput("--out", result.file);
          if (result.status.ok()) result.status = WriteView(result.file, view);
        }
        if (!arguments.picture.empty() && i < kMaxPictureViewCount) result.cloud = std::move(view);
      });
  return views;
}

absl::Status CheckArguments(const SimulateArguments& arguments) {
  if (arguments.output_path.empty() && arguments.picture.empty())
    return InvalidArgumentError("at least one of --out and --picture is required");
  std::error_code error;
  if (HasShapeExtension(arguments.output_path)) {
    if (arguments.objects.size() > 1 || arguments.views > 1 || arguments.azimuths.size() > 1) {
      return InvalidArgumentError(
          "{} can hold only one view: for several, set --out to a directory",
          arguments.output_path);
    }

  } else if (fs::exists(arguments.output_path, error) &&
             !fs::is_empty(arguments.output_path, error)) {
    return InvalidArgumentError("{} is not empty: set --out to a new or empty directory",
                                arguments.output_path);
  }
  if (!std::ranges::all_of(arguments.azimuths,
                           [](double azimuth) { return std::isfinite(azimuth); }))
    return InvalidArgumentError("every --azimuth value must be finite");
  return Validate(arguments.sensor);
}

}  // namespace

absl::Status RunSimulate(const SimulateArguments& arguments) {
  if (arguments.scene_count > 0 || arguments.traffic) return RunSimulateScenes(arguments);
  if (arguments.sweep_count > 1)
    return InvalidArgumentError("--sweeps requires --scenes or --traffic");
  if (arguments.objects.empty())
    return InvalidArgumentError("OBJECT, --scenes or --traffic is required");
  RETURN_IF_ERROR(CheckArguments(arguments));
  FileGuard guard;
  guard.AddInputs(arguments.objects);
  RETURN_IF_ERROR(guard.AddOutput("--picture", arguments.picture));
  if (!arguments.output_path.empty() && !HasShapeExtension(arguments.output_path))
    RETURN_IF_ERROR(guard.AddOutput("--out", fs::path(arguments.output_path) / "manifest.csv"));
  std::string manifest;
  std::vector<PointCloud> picture_clouds;
  std::set<std::string> labels;
  for (const std::string& name : arguments.objects) {
    const absl::StatusOr<Example> object = ReadObject(name, arguments.read_options);
    if (!object.ok()) {
      ReportError(object.status());
      continue;
    }
    const absl::StatusOr<Mesh> mesh =
        labels.insert(object->label).second
            ? BuildSurfaceMesh(object->shape)
            : InvalidArgumentError("another object has the label '{}'", object->label);
    if (!mesh.ok()) {
      ReportError(name, mesh.status());
      continue;
    }
    for (SimulatedView& view :
         SimulateViews(arguments, *mesh, object->label, labels.size(), guard)) {
      if (!view.status.ok()) {
        ReportError(name, view.status);
        continue;
      }
      if (!view.cloud.points.empty() && picture_clouds.size() < kMaxPictureViewCount)
        picture_clouds.push_back(std::move(view.cloud));
      if (arguments.output_path.empty()) continue;
      const std::string sensor = fmt::format("{:.3f},{:.3f},{:.3f}", view.sensor_position.x,
                                             view.sensor_position.y, view.sensor_position.z);
      PrintLine(fmt::format("{}: {} points from azimuth {:.1f}, sensor at {}", view.file.string(),
                            view.point_count, view.azimuth, sensor));
      manifest +=
          fmt::format("{},{},{},{:.3f}\n",
                      EscapeCsvCell(view.file.lexically_relative(arguments.output_path).string()),
                      EscapeCsvCell(object->label), EscapeCsvCell(sensor), view.azimuth);
    }
  }
  absl::Status status;
  if (!manifest.empty() && !HasShapeExtension(arguments.output_path)) {
    status = WriteFile(fs::path(arguments.output_path) / "manifest.csv",
                       "path,label,sensor,azimuth\n" + manifest);
  }
  if (!picture_clouds.empty())
    status.Update(WriteFile(
        arguments.picture,
        DrawViews(picture_clouds, std::min(picture_clouds.size(), kPictureColumns)).EncodePng()));
  return status;
}

}  // namespace anyview::cli
