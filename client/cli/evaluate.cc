#include <algorithm>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/dataset_loading.h"
#include "client/cli/experiments.h"
#include "client/cli/predictions.h"
#include "client/cli/report/evaluation_report.h"
#include "client/cli/verdicts.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/files.h"

namespace anyview::cli {
namespace {

// The contents of --predictions and --descriptors.
struct EvaluationExports {
  std::string predictions{kPredictionsHeader};
  std::string descriptors;
};

// Assigns folds, and reads only the files that are tested or trained on.
absl::StatusOr<std::vector<EvaluationExample>> LoadEvaluationExamples(
    std::span<const DatasetEntry> entries, const EvaluateArguments& arguments, bool sample_meshes) {
  std::vector<ExampleMetadata> metadata;
  for (const DatasetEntry& entry : entries)
    metadata.push_back({entry.label, entry.split, entry.fold});
  const FoldOptions options{.trains_models = arguments.model_path.empty(),
                            .only_fold = arguments.fold,
                            .random_fold_count = arguments.fold_count,
                            .seed = arguments.train.seed};
  ASSIGN_OR_RETURN(std::vector<FoldAssignment> assignments, AssignFolds(metadata, options));
  std::vector<DatasetEntry> used_entries;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (assignments[i].is_used())
      used_entries.emplace_back(entries[i]).fold = assignments[i].test_fold;
  }
  std::erase_if(assignments, std::not_fn(&FoldAssignment::is_used));
  if (options.trains_models) RETURN_IF_ERROR(CheckFoldsAreDisjoint(used_entries));

  ASSIGN_OR_RETURN(auto loaded, LoadExamples(used_entries, arguments, sample_meshes));
  std::vector<EvaluationExample> examples;
  for (size_t i = 0; i < loaded.size(); ++i) {
    if (auto& example = loaded[i]) examples.push_back({*std::move(example), assignments[i]});
  }
  return examples;
}

absl::Status RunGridExperiment(std::span<const EvaluationExample> examples,
                               const std::shared_ptr<const Model>& model,
                               const EvaluateArguments& arguments, GridExperiment& experiment,
                               EvaluationExports& exports) {
  const EvaluationCallbacks callbacks{
      .on_fold_start =
          [](const std::string& fold, size_t index, size_t count) {
            PrintDiagnostic(fmt::format("fold {} ({} of {})", fold, index + 1, count));
          },
      .on_skipped_training_example = MakeSkipReporter("skipped "),
      .on_missing_verdict = MakeSkipReporter("counted as wrong: ")};
  for (size_t i = 0; i < experiment.trials.size(); ++i) {
    GridTrial& trial = experiment.trials[i];
    const std::string setting = FormatGridPoint(trial.point);
    if (!setting.empty())
      PrintDiagnostic(fmt::format("{} ({} of {})", setting, i + 1, experiment.trials.size()));
    ASSIGN_OR_RETURN(const std::vector<FoldResult> results,
                     CrossValidate(examples, model, trial.options,
                                   MakeExecutionWithProgress(arguments.threads), callbacks));
    if (!arguments.predictions_path.empty())
      exports.predictions += FormatPredictionRows(results, setting);
    if (trial.options.keep_features) exports.descriptors = EncodeFeatureMatrix(results);
    trial.summary = SummarizeEvaluation(results, trial.options);
    if (arguments.json) PrintLine(FormatTrialJson(trial, arguments.paper ? experiment.title : ""));
  }
  if (!arguments.json) PrintGridExperiment(experiment);
  return absl::OkStatus();
}

}  // namespace

absl::Status RunEvaluate(const EvaluateArguments& arguments) {
  ASSIGN_OR_RETURN(std::vector<GridExperiment> experiments, PlanExperiments(arguments));
  FileGuard guard;
  guard.AddInput(arguments.model_path);
  ASSIGN_OR_RETURN(const std::vector<DatasetEntry> entries, ListEntries(arguments, guard));
  RETURN_IF_ERROR(guard.AddOutput("--predictions", arguments.predictions_path));
  RETURN_IF_ERROR(guard.AddOutput("--descriptors", arguments.descriptors_path));
  RETURN_IF_ERROR(guard.AddOutput("--report", arguments.report_path));
  std::shared_ptr<const Model> model;
  if (!arguments.model_path.empty()) {
    ASSIGN_OR_RETURN(model, LoadSelectedModel({arguments.model_path}));
    RETURN_IF_ERROR(CheckLabelCaseMatchesModel(entries, *model));
  }
  const bool sample_meshes =
      std::ranges::all_of(experiments[0].trials, [&](const GridTrial& trial) {
        return model ? model->traits().needs_complete_surface
                     : GetMethodTraits(trial.options.train).needs_complete_surface;
      });
  ASSIGN_OR_RETURN(const std::vector<EvaluationExample> examples,
                   LoadEvaluationExamples(entries, arguments, sample_meshes));

  EvaluationExports exports;
  for (GridExperiment& experiment : experiments)
    RETURN_IF_ERROR(RunGridExperiment(examples, model, arguments, experiment, exports));
  absl::Status status;
  if (!arguments.predictions_path.empty())
    status.Update(WriteFile(arguments.predictions_path, exports.predictions));
  if (!arguments.descriptors_path.empty())
    status.Update(WriteFile(arguments.descriptors_path, exports.descriptors));
  if (!arguments.report_path.empty()) {
    status.Update(WriteFile(arguments.report_path,
                            RenderEvaluationHtml(arguments.dataset_path, experiments)));
  }
  return status;
}

}  // namespace anyview::cli
