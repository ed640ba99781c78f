#include "client/cli/sweep_inputs.h"

#include <algorithm>

#include "client/cli/console.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/recording/recording_reader.h"

namespace anyview::cli {

absl::StatusOr<std::vector<SweepEntry>> ListSweepInputs(std::span<const std::string> inputs,
                                                        const ReadOptions& options,
                                                        FileGuard& guard) {
  const std::vector<std::filesystem::path> paths(inputs.begin(), inputs.end());
  ASSIGN_OR_RETURN(std::vector<SweepEntry> entries, ListSweeps(paths, options));
  for (const std::filesystem::path& path : paths) {
    for (const char* name : {"sweeps.csv", "boxes.csv"}) guard.AddInput(path / name);
  }
  for (const SweepEntry& entry : entries) {
    guard.AddInput(entry.path);
    if (entry.is_recording) {
      for (const std::filesystem::path& file : ListRecordingFiles(entry.path)) guard.AddInput(file);
    }
    // KITTI's layout has two text files for each sweep.
    const std::filesystem::path directory = entry.path.parent_path();
    if (directory.filename() != "velodyne") continue;
    const std::filesystem::path text_name = entry.path.filename().replace_extension("txt");
    for (const char* name : {"calib", "label_2"})
      guard.AddInput(directory.parent_path() / name / text_name);
  }
  return entries;
}

void PrintPoseNotice(const std::string& notice) {
  PrintDiagnostic(
      fmt::format("anyview: {} (see --frame, --odometry, --pose and --no-poses)", notice));
}

absl::StatusOr<std::unique_ptr<SequenceReader>> OpenSweepEntries(std::vector<SweepEntry> entries,
                                                                 const FileArguments& arguments) {
  RecordingOptions options = arguments.recording_options;
  if ((!options.topic.empty() || options.requests_poses() || options.ignore_poses) &&
      std::ranges::none_of(entries, &SweepEntry::is_recording)) {
    return InvalidArgumentError(
        "--topic, --frame, --odometry and --no-poses apply to recordings, but no input is one");
  }
  options.on_notice = PrintPoseNotice;
  return OpenSweeps(std::move(entries), arguments.read_options, options);
}

std::optional<LabeledSweep> ReadNextOrReport(SequenceReader& reader) {
  while (true) {
    absl::StatusOr<std::optional<LabeledSweep>> sweep = reader.ReadNext();
    if (sweep.ok()) return *std::move(sweep);
    ReportError(sweep.status());
  }
}

absl::StatusOr<std::unique_ptr<SequenceReader>> OpenSweepInputs(const FileArguments& arguments,
                                                                FileGuard& guard) {
  ASSIGN_OR_RETURN(auto entries, ListSweepInputs(arguments.files, arguments.read_options, guard));
  return OpenSweepEntries(std::move(entries), arguments);
}

}  // namespace anyview::cli
