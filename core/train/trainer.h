#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/methods/registry.h"
#include "core/train/training_set.h"

// The interface between Train and the trainer in each method's directory.
namespace anyview {

// A method-specific field of TrainOptions.
struct MethodOption {
  std::string_view name;
  std::string_view reason;  // Of the error that results from setting it for another method.
};

// Edits a trained model whose classes are independent. See the functions in train.h.
class ClassEditor {
 public:
  virtual ~ClassEditor() = default;

  virtual absl::StatusOr<Model> AddClasses(const Model& base,
                                           std::span<const Example* const> examples,
                                           TrainOptions options, const Execution& execution,
                                           const SkipHandler& on_skip) const = 0;
  virtual absl::StatusOr<Model> RemoveClasses(const Model& base,
                                              std::span<const std::string> labels,
                                              double unknown_rate) const = 0;
};

// Stateless and thread-safe.
class Trainer {
 public:
  virtual ~Trainer() = default;

  // Returns the method-specific options that this trainer reads and that differ from the defaults.
  virtual std::vector<MethodOption> ListModifiedOptions(const TrainOptions& options) const = 0;

  // Returns the configured method without a classifier. `examples` is empty if the caller is only
  // validating `options`.
  virtual absl::StatusOr<std::shared_ptr<const Method>> CreateMethod(
      const TrainOptions& options, std::span<const Example* const> examples) const = 0;

  // Fits and calibrates the classifier. The result must not depend on the thread count.
  virtual absl::StatusOr<Model> Fit(const TrainingContext& context) const = 0;

  // Null if classes cannot be added or removed without retraining.
  virtual const ClassEditor* class_editor() const { return nullptr; }

  // Calls PrepareTrainingSet and then Fit. `method` has a valid configuration.
  absl::StatusOr<Model> PrepareAndFit(std::shared_ptr<const Method> method,
                                      std::span<const Example* const> examples,
                                      const TrainOptions& options, const Execution& execution,
                                      const SkipHandler& on_skip) const;

 private:
  // See TrainingSource::randomizes_sensor.
  virtual bool randomizes_sensor() const { return false; }
};

#define ANYVIEW_DECLARE_TRAINER(NAME) const Trainer& Get##NAME##Trainer();
ANYVIEW_FOR_EACH_METHOD(ANYVIEW_DECLARE_TRAINER)
#undef ANYVIEW_DECLARE_TRAINER

}  // namespace anyview
