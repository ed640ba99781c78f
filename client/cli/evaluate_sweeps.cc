#include "client/cli/evaluate_sweeps.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "client/cli/console.h"
#include "client/cli/dataset_loading.h"
#include "client/cli/report/detection_report.h"
#include "client/cli/report/tracking_report.h"
#include "client/cli/sweep_inputs.h"
#include "client/cli/verdicts.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/files.h"
#include "core/io/sequence/sequence.h"

namespace anyview::cli {
namespace {

// Lists all sweeps of a sequence, and adds its files to the inputs of `guard`.
absl::StatusOr<std::vector<SweepEntry>> ListLabeledSequence(const std::string& directory,
                                                            const ReadOptions& options,
                                                            FileGuard& guard) {
  ASSIGN_OR_RETURN(auto entries, ListSweepInputs({&directory, 1}, options, guard));
  if (std::ranges::any_of(entries, [](const SweepEntry& entry) { return entry.info.is_labeled; }))
    return entries;
  return InvalidArgumentError(
      "{} has no labelled sweep: it needs a boxes.csv and a row of sweeps.csv with labelled = 1, "
      "or KITTI's label_2 directory",
      directory);
}

// The result refers to both arguments.
EvaluationSweeps MakeEvaluationSweeps(std::span<const SweepEntry> entries,
                                      const ReadOptions& options) {
  EvaluationSweeps sweeps{.count = entries.size(), .load = [entries, &options](size_t index) {
                            return LoadSweep(entries[index], options);
                          }};
  for (const SweepEntry& entry : entries) {
    if (!entry.info.is_labeled) continue;
    for (const LabeledBox& box : entry.info.boxes) sweeps.labels.insert(box.label);
  }
  return sweeps;
}

// Fails if a label differs from a class only by case, and warns about those without a counterpart.
absl::Status CheckSweepLabelsMatchModel(std::set<std::string> labels, const Model& model) {
  labels.erase(std::string(kIgnoreLabel));
  std::vector<DatasetEntry> entries;
  entries.reserve(labels.size());
  for (const std::string& label : labels) entries.push_back({.label = label});
  RETURN_IF_ERROR(CheckLabelCaseMatchesModel(entries, model));
  std::vector<std::string> unlabeled_classes;
  for (const auto& model_class : model.classes) {
    if (labels.erase(model_class.label) == 0) unlabeled_classes.push_back(model_class.label);
  }
  if (!labels.empty()) {
    PrintDiagnostic(fmt::format("anyview: labels that are not classes of the model: {}",
                                fmt::join(labels, ", ")));
  }
  if (!unlabeled_classes.empty()) {
    PrintDiagnostic(fmt::format("anyview: classes of the model that no box has: {}",
                                fmt::join(unlabeled_classes, ", ")));
  }
  return absl::OkStatus();
}

// Sets the timestamps if `rate` is positive. Fails unless there are timestamps and labelled tracks.
absl::Status PrepareTrackedSequence(const std::string& directory, double rate,
                                    std::span<SweepEntry> entries) {
  bool has_tracks = false;
  for (size_t i = 0; i < entries.size(); ++i) {
    SweepInfo& info = entries[i].info;
    if (rate > 0) info.timestamp = static_cast<double>(i) / rate;
    if (!info.timestamp) {
      return InvalidArgumentError(
          "{} has no timestamp: if the sweeps are consecutive, give their number per second with "
          "--rate",
          info.name);
    }
    for (const LabeledBox& box : info.boxes) has_tracks |= !box.track.empty();
  }
  if (has_tracks) return absl::OkStatus();
  return InvalidArgumentError("{} has no labelled tracks: boxes.csv needs a track column",
                              directory);
}

absl::Status RunEvaluateTracking(std::span<const std::string> names,
                                 const EvaluateArguments& arguments) {
  FileGuard guard;
  guard.AddInput(arguments.model_path);
  std::vector<std::vector<SweepEntry>> entries(names.size());
  std::vector<EvaluationSweeps> sequences(names.size());
  std::set<std::string> labels;
  for (size_t i = 0; i < names.size(); ++i) {
    ASSIGN_OR_RETURN(entries[i], ListLabeledSequence(names[i], arguments.read_options, guard));
    RETURN_IF_ERROR(PrepareTrackedSequence(names[i], arguments.rate, entries[i]));
    sequences[i] = MakeEvaluationSweeps(entries[i], arguments.read_options);
    labels.insert(sequences[i].labels.begin(), sequences[i].labels.end());
  }
  RETURN_IF_ERROR(guard.AddOutput("--report", arguments.report_path));
  ASSIGN_OR_RETURN(const auto model, LoadSelectedModel({arguments.model_path}));
  RETURN_IF_ERROR(CheckSweepLabelsMatchModel(labels, *model));
  ASSIGN_OR_RETURN(const TrackingEvaluation evaluation,
                   EvaluateTracking(model, sequences, arguments.scoring,
                                    MakeExecutionWithProgress(arguments.threads)));
  if (arguments.json) {
    PrintLine(FormatTrackingJson(evaluation, names));
  } else {
    PrintTrackingTables(evaluation, names, arguments.scoring);
  }
  if (arguments.report_path.empty()) return absl::OkStatus();
  const std::string title =
      fmt::format("Tracking with {} on {}", model->name, fmt::join(names, ", "));
  return WriteFile(arguments.report_path,
                   RenderTrackingHtml(title, evaluation, names, arguments.scoring));
}

absl::Status RunEvaluateSweeps(std::span<const std::string> sequences,
                               const EvaluateArguments& arguments) {
  if (!arguments.given_object_option.empty())
    return InvalidArgumentError("{} does not apply to sequences", arguments.given_object_option);
  if (arguments.track) return RunEvaluateTracking(sequences, arguments);
  if (arguments.model_path.empty())
    return InvalidArgumentError("--model is required to evaluate on sequences");
  FileGuard guard;
  guard.AddInput(arguments.model_path);
  std::vector<SweepEntry> entries;
  for (const std::string& directory : sequences) {
    ASSIGN_OR_RETURN(auto sequence, ListLabeledSequence(directory, arguments.read_options, guard));
    std::ranges::move(sequence, std::back_inserter(entries));
  }
  std::erase_if(entries, [](const SweepEntry& entry) { return !entry.info.is_labeled; });
  RETURN_IF_ERROR(guard.AddOutput("--report", arguments.report_path));
  ASSIGN_OR_RETURN(const auto model, LoadSelectedModel({arguments.model_path}));

  const EvaluationSweeps sweeps = MakeEvaluationSweeps(entries, arguments.read_options);
  RETURN_IF_ERROR(CheckSweepLabelsMatchModel(sweeps.labels, *model));
  ASSIGN_OR_RETURN(const SweepEvaluation evaluation,
                   EvaluateSweeps(model, sweeps, arguments.scoring,
                                  MakeExecutionWithProgress(arguments.threads)));

  if (!arguments.report_path.empty()) ContinueAfterPrintFailure();
  if (arguments.json) {
    PrintLine(FormatDetectionJson(evaluation, entries));
  } else {
    PrintDetectionTables(evaluation, arguments.scoring);
  }
  if (arguments.report_path.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(
      const std::string html,
      RenderDetectionHtml(fmt::format("{} on {}", model->name, fmt::join(sequences, ", ")),
                          evaluation, arguments.scoring,
                          [&](size_t index) { return AnalyzeSweep(model, sweeps, index); }));
  return WriteFile(arguments.report_path, html);
}

}  // namespace

absl::Status DispatchEvaluate(const EvaluateArguments& arguments) {
  std::vector<std::string> paths = arguments.more_sequence_paths;
  paths.insert(paths.begin(), arguments.dataset_path);
  const auto other = std::ranges::find_if_not(paths, IsSequence);
  if (other == paths.end()) return RunEvaluateSweeps(paths, arguments);
  if (paths.size() > 1) {
    return InvalidArgumentError(
        "{} is not a sequence (a directory with sweeps.csv, or in KITTI's layout): evaluate takes "
        "either sequences, or one directory of classes or manifest",
        *other);
  }
  if (arguments.given_sequence_option.empty()) return RunEvaluate(arguments);
  return InvalidArgumentError("{} applies only to sequences, but {} is not one",
                              arguments.given_sequence_option, *other);
}

}  // namespace anyview::cli
