#include <filesystem>
#include <optional>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/file_guard.h"
#include "client/cli/report/track_report.h"
#include "client/cli/sweep_inputs.h"
#include "client/cli/track_console.h"
#include "client/cli/track_export.h"
#include "client/cli/track_labels.h"
#include "client/cli/track_runner.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/files.h"
#include "core/io/text.h"
#include "wire/site_json.h"

namespace anyview::cli {
namespace {

constexpr size_t kMaxSiteFileBytes = size_t{64} << 20;

absl::StatusOr<Site> ReadSiteFile(const std::string& path, const std::string& encoding) {
  if (path.empty()) return Site{};
  absl::StatusOr<Site> site = [&]() -> absl::StatusOr<Site> {
    ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMaxSiteFileBytes));
    std::string storage;
    ASSIGN_OR_RETURN(const std::string_view text, DecodeText(bytes, encoding, storage));
    return ParseSiteJson(text);
  }();
  if (!site.ok()) return AnnotateStatus(path, site.status());
  return site;
}

// `guard` has the sweeps already.
absl::Status CheckTrackOutputs(const TrackArguments& arguments, FileGuard& guard) {
  if (!arguments.labels_path.empty() && arguments.export_directory.empty() &&
      arguments.report_path.empty() && arguments.tracks_path.empty())
    return InvalidArgumentError("--labels requires --export, --report or --tracks");
  guard.AddInputs(arguments.server.credentials);
  if (arguments.server.address.empty()) guard.AddInput(arguments.model.name);
  guard.AddInput(arguments.site_path);
  guard.AddInput(arguments.labels_path);
  RETURN_IF_ERROR(guard.AddOutput("--events", arguments.events_path));
  RETURN_IF_ERROR(guard.AddOutput("--tracks", arguments.tracks_path));
  RETURN_IF_ERROR(guard.AddOutput("--report", arguments.report_path));
  if (arguments.export_directory.empty()) return absl::OkStatus();
  const std::filesystem::path directory = arguments.export_directory;
  RETURN_IF_ERROR(CheckNewOrEmptyDirectory("--export", directory));
  RETURN_IF_ERROR(guard.AddOutput("--export", directory / "sweeps.csv"));
  return guard.AddOutput("--export", directory / "boxes.csv");
}

// Receives the results of a run, prints them, and writes the files that the arguments name.
class TrackOutputs {
 public:
  TrackOutputs(const TrackArguments& arguments, const Site& site, const TrackLabels& labels)
      : arguments_(arguments),
        labels_(labels),
        console_(arguments.json),
        log_(site, !arguments.events_path.empty() || !arguments.report_path.empty()) {
    if (!arguments.report_path.empty()) report_.emplace(log_, labels);
    if (!arguments.export_directory.empty())
      exporter_.emplace(log_, labels, arguments.export_stride);
  }

  void Add(const InputSweep& input, const absl::StatusOr<TrackUpdate>& update) {
    if (!update.ok()) {
      ReportError(input.Describe(), update.status());
      return;
    }
    log_.Add(input.index, *update);
    console_.PrintUpdate(input, *update, log_.time());
    if (report_) report_->Add(input, *update);
    if (exporter_) exporter_->Add(input, *update);
  }

  bool empty() const { return log_.sweep_count() == 0; }

  // A failure to write one file does not prevent the others.
  absl::Status Finish(const TrackRunner& runner) const {
    console_.PrintSummary(log_);
    const auto write = [](const std::string& path, const auto& make_content) {
      if (path.empty()) return;
      if (const absl::Status status = WriteFile(path, make_content()); !status.ok())
        ReportError(status);
    };
    write(arguments_.events_path, [&] { return log_.FormatEventsCsv(); });
    RETURN_IF_ERROR(labels_.CheckMatches(log_));
    write(arguments_.tracks_path, [&] { return labels_.FormatTracksCsv(log_); });
    write(arguments_.report_path, [&] {
      return report_->Render(arguments_.files, runner.GetModelName(), runner.ListClassLabels());
    });
    return exporter_ ? Export() : absl::OkStatus();
  }

 private:
  absl::Status Export() const {
    const std::vector<std::filesystem::path> paths(arguments_.files.begin(),
                                                   arguments_.files.end());
    ASSIGN_OR_RETURN(auto sequence,
                     OpenSequence(paths, arguments_.read_options, arguments_.recording_options));
    ReadAheadReader reader(std::move(sequence));
    ASSIGN_OR_RETURN(const std::string description,
                     exporter_->Write(reader, arguments_.export_directory));
    console_.PrintText("");
    console_.PrintText(description);
    return absl::OkStatus();
  }

  const TrackArguments& arguments_;
  const TrackLabels& labels_;
  TrackConsole console_;
  TrackLog log_;
  std::optional<TrackReport> report_;
  std::optional<TrackExporter> exporter_;
};

}  // namespace

absl::Status RunTrack(const TrackArguments& arguments) {
  const std::string& encoding = arguments.read_options.encoding;
  ASSIGN_OR_RETURN(const Site site, ReadSiteFile(arguments.site_path, encoding));
  FileGuard guard;
  ASSIGN_OR_RETURN(auto sequence, OpenSweepInputs(arguments, guard));
  RETURN_IF_ERROR(CheckTrackOutputs(arguments, guard));
  ASSIGN_OR_RETURN(const auto runner, TrackRunner::Create(arguments, site));
  TrackLabels labels;
  if (!arguments.labels_path.empty()) {
    ASSIGN_OR_RETURN(labels,
                     TrackLabels::Read(arguments.labels_path, encoding, runner->ListClassLabels()));
  }

  TrackInputs inputs(std::move(sequence), arguments.rate);
  TrackOutputs outputs(arguments, site, labels);
  const absl::Status status =
      runner->Run(inputs, [&](const InputSweep& input, const absl::StatusOr<TrackUpdate>& update) {
        outputs.Add(input, update);
      });
  if (outputs.empty()) return status.ok() ? InvalidArgumentError("no sweep was tracked") : status;
  // The results up to a lost connection are still reported.
  if (!status.ok()) ReportError(status);
  return outputs.Finish(*runner);
}

}  // namespace anyview::cli
