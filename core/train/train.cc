#include "core/train/train.h"

#include <absl/strings/str_join.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/methods/registry.h"
#include "core/train/trainer.h"

namespace anyview {
namespace {

struct TrainerEntry {
  const MethodRegistration* method;
  const Trainer& (*get_trainer)();
};

#define ANYVIEW_TRAINER_ENTRY(NAME) TrainerEntry{&k##NAME##Registration, Get##NAME##Trainer},
constexpr std::array kTrainers = {ANYVIEW_FOR_EACH_METHOD(ANYVIEW_TRAINER_ENTRY)};
#undef ANYVIEW_TRAINER_ENTRY

absl::StatusOr<const Trainer*> FindTrainer(std::string_view method_name) {
  std::vector<std::string> names;
  for (const TrainerEntry& entry : kTrainers) {
    if (entry.method->name == method_name) return &entry.get_trainer();
    names.emplace_back(entry.method->name);
  }
  return InvalidArgumentError("method must be one of {}; got '{}'", absl::StrJoin(names, ", "),
                              method_name);
}

absl::StatusOr<const ClassEditor*> FindClassEditor(const Model& model) {
  if (model.detector)
    return InvalidArgumentError(
        "the classes of a model with a detector cannot be added or removed: train it again on all "
        "the data");
  ASSIGN_OR_RETURN(const Trainer* trainer, FindTrainer(model.method_name()));
  if (const ClassEditor* editor = trainer->class_editor()) return editor;
  return InvalidArgumentError(
      "method '{}' fits all classes jointly, so they cannot be added or removed: train it again on "
      "all the data",
      model.method_name());
}

absl::Status MakeMisplacedOptionError(const MethodOption& option, std::string_view method_name) {
  return MakeError(Reason{option.reason, absl::StatusCode::kInvalidArgument},
                   "option {} does not apply to method '{}'", option.name, method_name);
}

// Rejects a modified option that the selected method would ignore.
absl::Status CheckOptionsApply(const Trainer& trainer, const TrainOptions& options) {
  const std::vector<MethodOption> applicable = trainer.ListModifiedOptions(options);
  for (const TrainerEntry& entry : kTrainers) {
    for (const MethodOption& option : entry.get_trainer().ListModifiedOptions(options)) {
      if (std::ranges::count(applicable, option.name, &MethodOption::name) == 0)
        return MakeMisplacedOptionError(option, options.method);
    }
  }
  const MethodTraits traits = GetMethodTraits(options);
  if (!traits.uses_lattice && options.lattice_step)
    return MakeMisplacedOptionError({"lattice_step", "MISPLACED_SCAN_OPTION"}, options.method);
  if (!traits.needs_complete_surface) return absl::OkStatus();
  if (options.render_clouds)
    return MakeMisplacedOptionError({"render_clouds", "MISPLACED_SCAN_OPTION"}, options.method);
  if (const SensorSpec& sensor = options.sensor;
      sensor.is_imaging() || sensor.is_spinning() || sensor.mean_point_count ||
      sensor.ground_margin > 0 || sensor.occluded_fraction > 0)
    return MakeMisplacedOptionError({"sensor", "MISPLACED_SCAN_OPTION"}, options.method);
  return absl::OkStatus();
}

// Returns `label` unchanged if it is not valid UTF-8.
std::string FoldLabelCase(const std::string& label) {
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(label.data()), std::ssize(label),
                   &folded, UTF8PROC_CASEFOLD);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(folded, &std::free);
  return size < 0 ? label : std::string(folded, folded + size);
}

// Rejects two different labels, among the examples and `existing_classes`, that are equal after
// Unicode case folding.
absl::Status CheckLabelsAreDistinct(std::span<const Example* const> examples,
                                    std::span<const ObjectClass> existing_classes) {
  std::map<std::string, std::string_view> labels_by_folded;
  for (const ObjectClass& existing : existing_classes)
    labels_by_folded.emplace(FoldLabelCase(existing.label), existing.label);
  for (const Example* example : examples) {
    const std::string_view first =
        labels_by_folded.emplace(FoldLabelCase(example->label), example->label).first->second;
    if (first != example->label) {
      return InvalidArgumentError("labels '{}' and '{}' differ only by case: use one spelling",
                                  first, example->label);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Validate(const TrainOptions& options) {
  ASSIGN_OR_RETURN(const Trainer* trainer, FindTrainer(options.method));
  RETURN_IF_ERROR(CheckOptionsApply(*trainer, options));
  RETURN_IF_ERROR(Validate(options.sensor));
  ASSIGN_OR_RETURN(const std::shared_ptr<const Method> method, trainer->CreateMethod(options, {}));
  return method->ValidateConfig();
}

MethodTraits GetMethodTraits(const TrainOptions& options) {
  const MethodRegistration* registration = FindMethod(options.method);
  return registration != nullptr ? registration->traits : MethodTraits{};
}

absl::StatusOr<Model> Train(std::span<const Example* const> examples, const TrainOptions& options,
                            const Execution& execution, const SkipHandler& on_skip) {
  RETURN_IF_ERROR(Validate(options));
  RETURN_IF_ERROR(CheckLabelsAreDistinct(examples, {}));
  ASSIGN_OR_RETURN(const Trainer* trainer, FindTrainer(options.method));
  ASSIGN_OR_RETURN(std::shared_ptr<const Method> method, trainer->CreateMethod(options, examples));
  return trainer->PrepareAndFit(std::move(method), examples, options, execution, on_skip);
}

bool HasEditableClasses(const Model& model) { return FindClassEditor(model).ok(); }

absl::StatusOr<Model> AddClasses(const Model& base, std::span<const Example* const> examples,
                                 const TrainOptions& options, const Execution& execution,
                                 const SkipHandler& on_skip) {
  ASSIGN_OR_RETURN(const ClassEditor* editor, FindClassEditor(base));
  RETURN_IF_ERROR(Validate(options.sensor));
  RETURN_IF_ERROR(CheckLabelsAreDistinct(examples, base.classes));
  return editor->AddClasses(base, examples, options, execution, on_skip);
}

absl::StatusOr<Model> RemoveClasses(const Model& base, std::span<const std::string> labels,
                                    double unknown_rate) {
  ASSIGN_OR_RETURN(const ClassEditor* editor, FindClassEditor(base));
  return editor->RemoveClasses(base, labels, unknown_rate);
}

}  // namespace anyview
