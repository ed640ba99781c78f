#include <fmt/format.h>

#include <optional>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/inspect_recording.h"
#include "client/cli/inspect_report.h"
#include "core/io/cloud/shape_file.h"
#include "core/io/recording/recording_reader.h"

namespace anyview::cli {
namespace {

struct ShapeStatistics {
  std::string format;
  std::optional<size_t> triangle_count;  // Set for a mesh.
  PointTotals totals;
  // What the file declares. It is reported but not applied: only the options change the bounds.
  std::optional<Vec3> units;
  std::optional<UpAxis> up;
};

ShapeStatistics ComputeShapeStatistics(ShapeFile file, const ReadOptions& options) {
  ShapeStatistics statistics{.format = file.format,
                             .units = std::exchange(file.units, std::nullopt),
                             .up = std::exchange(file.up, std::nullopt)};
  const Shape shape = ApplyReadOptions(std::move(file), options);
  statistics.totals.Add(shape.cloud);
  if (shape.is_mesh()) statistics.triangle_count = shape.triangles.size();
  return statistics;
}

std::string GetAxisName(const UpAxis& up) { return {"xyz"[up.axis]}; }

void PrintStatisticsAsJson(const std::string& path, const ShapeStatistics& statistics) {
  Json json = MakeInspectionJson(path, statistics.triangle_count ? "mesh" : "cloud",
                                 statistics.format, statistics.totals);
  if (statistics.triangle_count) json["triangles"] = *statistics.triangle_count;
  if (statistics.units) json["units"] = ToJson(*statistics.units);
  if (statistics.up) json["up"] = GetAxisName(*statistics.up);
  PrintLine(SerializeJson(json));
}

void PrintStatisticsAsText(const std::string& path, const ShapeStatistics& statistics) {
  const PointTotals& totals = statistics.totals;
  const std::string contents = statistics.triangle_count
                                   ? fmt::format("mesh, {} vertices, {} triangles",
                                                 totals.finite_count, *statistics.triangle_count)
                                   : fmt::format("cloud, {} points", totals.finite_count);
  PrintLine(fmt::format("{}: {} {}{}", path, statistics.format, contents,
                        totals.has_intensity ? " with intensity" : ""));
  if (!statistics.triangle_count) PrintNoReturnCounts(totals);
  PrintPointBounds(totals);
  if (statistics.units) PrintLine(fmt::format("  its unit is {:.6g} m", statistics.units->x));
  if (statistics.up) PrintLine(fmt::format("  its {} axis is up", GetAxisName(*statistics.up)));
}

}  // namespace

absl::Status RunInspect(const FileArguments& arguments) {
  const auto print = arguments.json ? PrintStatisticsAsJson : PrintStatisticsAsText;
  for (const std::string& path : arguments.files) {
    if (IsRecording(path)) {
      if (const absl::Status status = InspectRecording(path, arguments); !status.ok())
        ReportError(path, status);
    } else if (absl::StatusOr<ShapeFile> file = ReadShapeFile(path, arguments.read_options);
               file.ok()) {
      print(path, ComputeShapeStatistics(*std::move(file), arguments.read_options));
    } else {
      ReportError(path, file.status());
    }
  }
  return absl::OkStatus();
}

}  // namespace anyview::cli
