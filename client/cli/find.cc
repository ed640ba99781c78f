#include <functional>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/find_files.h"
#include "client/cli/find_report.h"
#include "client/cli/sweep_inputs.h"
#include "client/cli/verdicts.h"
#include "client/client.h"
#include "core/base/status_macros.h"
#include "core/detect/find_objects.h"
#include "core/detect/scene.h"

namespace anyview::cli {
namespace {

using FindFunction = std::function<absl::StatusOr<Findings>(const PointCloud& sweep)>;

// The result has the sweep's pose, if there is one.
PointCloud MakePosedCloud(LabeledSweep sweep) {
  sweep.cloud.pose = sweep.info.pose;
  return std::move(sweep.cloud);
}

absl::StatusOr<PointCloud> LoadBackground(std::span<const SweepEntry> entries,
                                          const FindArguments& arguments) {
  constexpr size_t kMaxRecordingSweepCount = 100;
  std::vector<PointCloud> sweeps;
  for (const SweepEntry& entry : entries) {
    ASSIGN_OR_RETURN(const std::unique_ptr<SequenceReader> reader,
                     OpenSweeps({entry}, arguments.read_options, arguments.recording_options));
    for (size_t i = 0; i < kMaxRecordingSweepCount; ++i) {
      ASSIGN_OR_RETURN(std::optional<LabeledSweep> sweep, reader->ReadNext());
      if (!sweep) break;
      sweeps.push_back(MakePosedCloud(*std::move(sweep)));
    }
  }
  return LearnBackground(sweeps);
}

// The result refers to both arguments.
absl::StatusOr<FindFunction> MakeFindFunction(const FindArguments& arguments,
                                              const PointCloud& background_points) {
  const Search& search = arguments.search;
  if (!arguments.server.address.empty()) {
    const Client client(arguments.server.address, arguments.server.credentials);
    RETURN_IF_ERROR(client.DescribeModel(arguments.model.name).status());
    return [&, client](const PointCloud& sweep) {
      return client.FindObjects(arguments.model, sweep, search, background_points);
    };
  }
  std::shared_ptr<const Model> model;
  if (!arguments.no_model) {
    ASSIGN_OR_RETURN(model, LoadSelectedModel(arguments.model));
  }
  return [&, model, background = Background(background_points)](
             const PointCloud& sweep) -> absl::StatusOr<Findings> {
    if (model) return FindObjects(model, sweep, search, background);
    ASSIGN_OR_RETURN(Scene scene, Segment(sweep, search, background));
    return Findings{std::move(scene)};
  };
}

}  // namespace

absl::Status RunFind(const FindArguments& arguments) {
  RETURN_IF_ERROR(Validate(arguments.search));
  const ReadOptions& options = arguments.read_options;
  FileGuard guard;
  guard.AddInputs(arguments.server.credentials);
  if (arguments.server.address.empty()) guard.AddInput(arguments.model.name);
  ASSIGN_OR_RETURN(const auto entries, ListSweepInputs(arguments.files, options, guard));
  ASSIGN_OR_RETURN(const auto background_entries,
                   ListSweepInputs(arguments.background, options, guard));
  ASSIGN_OR_RETURN(const FindFiles files, FindFiles::Create(arguments, entries, guard));
  ASSIGN_OR_RETURN(const PointCloud background, LoadBackground(background_entries, arguments));
  ASSIGN_OR_RETURN(const FindFunction find_objects, MakeFindFunction(arguments, background));
  ASSIGN_OR_RETURN(const auto reader, OpenSweepEntries(entries, arguments));
  while (std::optional<LabeledSweep> sweep = ReadNextOrReport(*reader)) {
    const SweepPosition position = reader->position();
    const SweepName name{sweep->info.name, position.recording_index, sweep->info.timestamp};
    const PointCloud cloud = MakePosedCloud(*std::move(sweep));
    const absl::StatusOr<Findings> findings = find_objects(cloud);
    if (!findings.ok()) {
      ReportError(FormatSweepName(name), findings.status());
      continue;
    }
    RETURN_IF_ERROR(files.Write(position, cloud, *findings));
    ReportFindings(name, *findings, arguments);
  }
  return absl::OkStatus();
}

}  // namespace anyview::cli
