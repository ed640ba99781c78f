#include "core/train/train.h"

#include <algorithm>
#include <functional>
#include <set>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/dataset_loading.h"
#include "client/cli/model_report.h"
#include "client/cli/train_inputs.h"
#include "client/cli/verdicts.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/files.h"
#include "core/io/model/built_in_model.h"
#include "core/io/model/model_file.h"
#include "core/io/text.h"
#include "core/train/simulated_sweeps.h"
#include "core/train/train_model.h"

// `train --add-to` and `remove` edit a model, so their --out may name the model that they read.
namespace anyview::cli {
namespace {

absl::Status CheckModelExtension(const std::string& path) {
  if (std::filesystem::path(path).extension() == kModelExtension) return absl::OkStatus();
  return InvalidArgumentError("--out must end in {}, since a server ignores other files; got {}",
                              kModelExtension, path);
}

// Reports the model as loaded from the new file, which determines its name and version.
absl::Status SaveAndReportModel(const Model& model, const std::string& path, bool json) {
  if (const absl::Status status = Validate(model); !status.ok())
    return AnnotateStatus("the model is invalid", status);
  RETURN_IF_ERROR(WriteFile(path, EncodeModel(model)));
  ASSIGN_OR_RETURN(const auto saved_model, LoadSelectedModel({path}));
  ReportModel(*saved_model, json);
  return absl::OkStatus();
}

// Returns the classes of --simulated and --base that get simulated examples. A class of `base` that
// cannot be simulated is included only if `input_labels` lacks it, so that training reports it.
std::vector<std::string> SelectSimulatedLabels(const TrainArguments& arguments, const Model* base,
                                               std::span<const DatasetEntry> input_labels) {
  std::set<std::string> labels;
  if (arguments.simulated) labels = {"car", "cyclist", "pedestrian", "truck"};
  if (base != nullptr) {
    for (const ObjectClass& object_class : base->classes) {
      const std::string& label = object_class.label;
      if (std::ranges::count(input_labels, label, &DatasetEntry::label) == 0 ||
          SweepSimulator({&label, 1}).HasKindOf(0))
        labels.insert(label);
    }
  }
  return {labels.begin(), labels.end()};
}

// Returns the labels in Unicode normal form. Fails if one is not in `known_labels`.
absl::StatusOr<std::vector<std::string>> ResolveClutterLabels(
    std::vector<std::string> labels, std::span<const DatasetEntry> known_labels) {
  for (std::string& label : labels) {
    if (IsUtf8(label)) label = NormalizeUnicode(label);
    if (std::ranges::count(known_labels, label, &DatasetEntry::label) == 0)
      return InvalidArgumentError("--clutter {}: no example or box has this label", label);
  }
  return labels;
}

// Returns everything but the examples. The result refers to `arguments` and `inputs`.
absl::StatusOr<TrainingData> MakeTrainingData(const TrainArguments& arguments,
                                              const TrainInputs& inputs, const Model* base) {
  TrainingData data{.region = arguments.labeled_region};
  data.sweeps = {inputs.sweeps.size(), [&](size_t index) {
                   return LoadSweep(inputs.sweeps[index], arguments.read_options);
                 }};
  std::vector<DatasetEntry> labels = inputs.ListLabels();
  if (base != nullptr) RETURN_IF_ERROR(CheckLabelCaseMatchesModel(labels, *base));
  data.simulated_labels = SelectSimulatedLabels(arguments, base, labels);
  for (const std::string& label : data.simulated_labels) labels.push_back({"simulated", label});
  RETURN_IF_ERROR(CheckLabelCase(labels));
  ASSIGN_OR_RETURN(data.clutter_labels, ResolveClutterLabels(arguments.clutter_labels, labels));
  std::erase_if(data.simulated_labels, [&](const std::string& label) {
    return std::ranges::count(data.clutter_labels, label) > 0;
  });
  return data;
}

// Calls `train` with the examples in memory.
absl::StatusOr<Model> TrainOnExamples(
    const TrainArguments& arguments, const TrainInputs& inputs,
    const std::function<absl::StatusOr<Model>(std::span<const Example* const>)>& train) {
  const bool sample_meshes = GetMethodTraits(arguments.train).needs_complete_surface;
  ASSIGN_OR_RETURN(const auto loaded, LoadExamples(inputs.examples, arguments, sample_meshes));
  std::vector<const Example*> examples;
  for (const std::optional<Example>& example : loaded) {
    if (example) examples.push_back(&*example);
  }
  return train(examples);
}

absl::StatusOr<Model> ExtendModel(const TrainArguments& arguments, const TrainInputs& inputs) {
  if (!inputs.sweeps.empty())
    return InvalidArgumentError("--add-to takes no sequences: adapt a model to them with --base");
  ASSIGN_OR_RETURN(const auto model, LoadSelectedModel({arguments.extended_model_path}));
  RETURN_IF_ERROR(CheckLabelCaseMatchesModel(inputs.examples, *model));
  return TrainOnExamples(arguments, inputs, [&](std::span<const Example* const> examples) {
    return AddClasses(*model, examples, arguments.train,
                      MakeExecutionWithProgress(arguments.threads), MakeSkipReporter("skipped "));
  });
}

absl::StatusOr<Model> TrainNewModel(const TrainArguments& arguments, const TrainInputs& inputs) {
  std::shared_ptr<const Model> base;
  if (!arguments.base_model.empty()) {
    ASSIGN_OR_RETURN(base, LoadSelectedModel({arguments.base_model}));
  }
  ASSIGN_OR_RETURN(TrainingData data, MakeTrainingData(arguments, inputs, base.get()));
  DetectorTrainOptions detector{
      .enabled = !arguments.no_detector, .pretrained = base, .effort = arguments.effort};
  if (!base && detector.enabled && !(inputs.sweeps.empty() && inputs.examples.empty())) {
    ASSIGN_OR_RETURN(detector.pretrained, LoadBuiltInModel());
  }
  return TrainOnExamples(arguments, inputs, [&](std::span<const Example* const> examples) {
    data.examples = examples;
    return TrainModel(data, arguments.train, detector, MakeExecutionWithProgress(arguments.threads),
                      MakeSkipReporter("skipped "));
  });
}

}  // namespace

absl::Status RunTrain(const TrainArguments& arguments) {
  if (arguments.inputs.empty() && !arguments.simulated)
    return InvalidArgumentError("expected sequences, class directories, manifests or --simulated");
  RETURN_IF_ERROR(CheckModelExtension(arguments.output_path));
  RETURN_IF_ERROR(Validate(arguments.train));
  FileGuard guard;
  guard.AddInput(arguments.base_model);
  ASSIGN_OR_RETURN(const TrainInputs inputs, ListTrainInputs(arguments, guard));
  RETURN_IF_ERROR(guard.AddOutput("--out", arguments.output_path));
  ASSIGN_OR_RETURN(const Model model, arguments.extended_model_path.empty()
                                          ? TrainNewModel(arguments, inputs)
                                          : ExtendModel(arguments, inputs));
  return SaveAndReportModel(model, arguments.output_path, arguments.json);
}

absl::Status RunRemove(const RemoveArguments& arguments) {
  RETURN_IF_ERROR(CheckModelExtension(arguments.output_path));
  ASSIGN_OR_RETURN(const auto base_model, LoadSelectedModel({arguments.model_path}));
  ASSIGN_OR_RETURN(const Model model,
                   RemoveClasses(*base_model, arguments.labels, arguments.unknown_rate));
  return SaveAndReportModel(model, arguments.output_path, /*json=*/false);
}

}  // namespace anyview::cli
