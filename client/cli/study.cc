#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/file_guard.h"
#include "client/cli/objects.h"
#include "client/cli/report/study_report.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/files.h"

namespace anyview::cli {
namespace {

std::filesystem::path GetForksReportPath(std::filesystem::path report_path) {
  return report_path.replace_filename(report_path.stem().string() + "-forks.html");
}

absl::Status CheckStudyOutputs(const StudyArguments& arguments) {
  FileGuard guard;
  guard.AddInputs(arguments.objects);
  const std::filesystem::path report_path = arguments.output_path;
  RETURN_IF_ERROR(guard.AddOutput("--out", report_path));
  std::vector side_paths = {std::filesystem::path(report_path).replace_extension(".json")};
  if (arguments.paper) {
    side_paths.push_back(GetForksReportPath(report_path));
    side_paths.push_back(GetForksReportPath(report_path).replace_extension(".json"));
  }
  for (const std::filesystem::path& path : side_paths)
    RETURN_IF_ERROR(guard.AddSideOutput("--out", path, report_path));
  return absl::OkStatus();
}

absl::StatusOr<Study> RunStudyAndWriteReports(std::span<const Example> objects,
                                              const StudyArguments& arguments,
                                              std::filesystem::path html_path) {
  ASSIGN_OR_RETURN(Study study, RunStudy(objects, arguments.options,
                                         MakeExecutionWithProgress(arguments.threads)));
  const std::string json = SerializeStudyJson(study);
  const std::string html_name = html_path.string();
  absl::Status status = WriteFile(html_path, RenderStudyHtml(study));
  status.Update(WriteFile(html_path.replace_extension(".json"), json + "\n"));
  RETURN_IF_ERROR(status);
  PrintDiagnostic(fmt::format("wrote {} and {}", html_name, html_path.string()));
  if (arguments.json) PrintLine(json);
  return study;
}

void PrintViewpointRatio(const Study& study, size_t object, std::string_view suffix) {
  const double separation = study.separation.GetComparison(object, object).mean;
  const double range = study.range.GetComparison(object, object).mean;
  PrintLine(fmt::format(
      "{}: mean JSD across views is {:.4f} for separation and {:.4f} for range, {:.0f} times as "
      "much{}",
      study.objects[object].name, separation, range, range / std::max(separation, 1e-12), suffix));
}

absl::Status ReproducePaper(std::span<const Example> objects, const StudyArguments& arguments) {
  const SensorSpec& sensor = arguments.options.sensor;
  if (objects.size() != 3 || sensor.is_imaging() || sensor.is_spinning() ||
      arguments.options.trials != 100) {
    return InvalidArgumentError(
        "--paper takes a car, a forklift and that forklift without forks, with the default sensor "
        "and trials");
  }

  ASSIGN_OR_RETURN(const Study vehicles,
                   RunStudyAndWriteReports(objects.first(2), arguments, arguments.output_path));
  ASSIGN_OR_RETURN(const Study forklifts,
                   RunStudyAndWriteReports(objects.last(2), arguments,
                                           GetForksReportPath(arguments.output_path)));
  if (arguments.json) return absl::OkStatus();
  PrintLine("Correct of 100 random azimuths, for the first object / the second:");
  PrintTable(MakePaperComparisonTable(vehicles, forklifts), 2);
  PrintLine("");
  PrintViewpointRatio(vehicles, 0, " (the paper: about 100)");
  return absl::OkStatus();
}

}  // namespace

absl::Status RunStudyCommand(const StudyArguments& arguments) {
  if (std::filesystem::path(arguments.output_path).extension() != ".html")
    return InvalidArgumentError("--out must end in .html, got '{}'", arguments.output_path);
  RETURN_IF_ERROR(CheckStudyOutputs(arguments));
  std::vector<Example> objects;
  for (const std::string& name : arguments.objects) {
    ASSIGN_OR_RETURN(Example object, ReadObject(name, arguments.read_options));
    objects.push_back(std::move(object));
  }
  if (arguments.paper) return ReproducePaper(objects, arguments);
  ASSIGN_OR_RETURN(const Study study,
                   RunStudyAndWriteReports(objects, arguments, arguments.output_path));
  if (arguments.json) return absl::OkStatus();
  PrintLine(fmt::format("Correct of {} random azimuths, for {}:", arguments.options.trials,
                        FormatSensor(arguments.options.sensor)));
  PrintTable(MakeBaselineTable(study));
  for (const Experiment& experiment : study.experiments) {
    PrintLine("");
    PrintTable(MakeExperimentTable(experiment));
  }
  PrintLine("");
  for (size_t i = 0; i < objects.size(); ++i) PrintViewpointRatio(study, i, "");
  return absl::OkStatus();
}

}  // namespace anyview::cli
