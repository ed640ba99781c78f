#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/file_guard.h"
#include "client/cli/sweep_inputs.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/cloud/cloud_writer.h"
#include "core/io/cloud/shape_file.h"
#include "core/io/files.h"
#include "core/io/recording/recording_reader.h"
#include "core/io/sequence/sequence_writer.h"

namespace anyview::cli {
namespace {

absl::Status ConvertRecording(const ConvertArguments& arguments) {
  const std::filesystem::path directory = arguments.output_path;
  if (arguments.ascii) return InvalidArgumentError("--ascii does not apply to a recording");
  if (CanWriteCloud(GetLowercaseExtension(directory))) {
    return InvalidArgumentError("TO must be a directory for the sweeps of a recording, got {}",
                                arguments.output_path);
  }
  RETURN_IF_ERROR(CheckNewOrEmptyDirectory("TO", directory));
  FileGuard guard;
  ASSIGN_OR_RETURN(const std::unique_ptr<SequenceReader> reader,
                   OpenSweepInputs({.files = {arguments.input_path},
                                    .read_options = arguments.read_options,
                                    .recording_options = arguments.recording_options},
                                   guard));
  SequenceWriter writer(directory, 0, SweepFileFormat::kPly);
  size_t sweep_count = 0;
  size_t return_count = 0;
  bool has_poses = false;
  while (const std::optional<LabeledSweep> sweep = ReadNextOrReport(*reader)) {
    RETURN_IF_ERROR(writer.AppendSweep(*sweep, {}));
    ++sweep_count;
    return_count += std::ranges::count_if(sweep->cloud.points, IsReturn);
    has_poses = sweep->info.pose.has_value();
  }
  if (sweep_count == 0)
    return InvalidArgumentError("{} has no sweep to write", arguments.input_path);
  RETURN_IF_ERROR(writer.Finish());
  PrintLine(fmt::format("{}: {} sweeps {} poses, {} points", arguments.output_path, sweep_count,
                        has_poses ? "with" : "without", return_count));
  return absl::OkStatus();
}

}  // namespace

absl::Status RunConvert(const ConvertArguments& arguments) {
  if (IsRecording(arguments.input_path)) return ConvertRecording(arguments);
  FileGuard guard;
  guard.AddInput(arguments.input_path);
  RETURN_IF_ERROR(guard.AddOutput("TO", arguments.output_path));
  const absl::StatusOr<Shape> shape = ReadShape(arguments.input_path, arguments.read_options);
  if (!shape.ok()) return AnnotateStatus(arguments.input_path, shape.status());
  if (shape->is_mesh())
    return InvalidArgumentError("{} is a mesh: use 'anyview simulate' to scan it into a cloud",
                                arguments.input_path);
  RETURN_IF_ERROR(WriteCloud(arguments.output_path, shape->cloud, {.as_text = arguments.ascii}));
  if (GetLowercaseExtension(arguments.output_path) == "pcd" && UsesFloat64(shape->cloud, "pcd")) {
    PrintDiagnostic(fmt::format(
        "anyview: {} has float64 coordinates, which PCL before 1.15 cannot load into PointXYZ: for "
        "float32, translate the points to within 16 km of the origin with --pose",
        arguments.output_path));
  }
  const auto return_count =
      static_cast<size_t>(std::ranges::count_if(shape->cloud.points, IsReturn));
  PrintLine(fmt::format("{}: {} points, {} no-returns dropped", arguments.output_path, return_count,
                        shape->cloud.size() - return_count));
  return absl::OkStatus();
}

}  // namespace anyview::cli
