#include <algorithm>

#include "core/methods/common/whole_shape_trainer.h"
#include "core/methods/vhog/vhog_method.h"
#include "core/ml/fit/reduced_fit.h"

namespace anyview {
namespace {

class VhogTrainer final : public WholeShapeTrainer {
 public:
  std::vector<MethodOption> ListModifiedOptions(const TrainOptions& options) const override {
    std::vector<MethodOption> modified = WholeShapeTrainer::ListModifiedOptions(options);
    const VhogTrainOptions defaults;
    if (options.vhog.layout != defaults.layout)
      modified.push_back({"vhog.layout", "MISPLACED_VHOG_OPTION"});
    if (options.vhog.reduction != defaults.reduction)
      modified.push_back({"vhog.reduction", "MISPLACED_VHOG_OPTION"});
    return modified;
  }

  absl::StatusOr<std::shared_ptr<const Method>> CreateMethod(
      const TrainOptions& options, std::span<const Example* const> /*examples*/) const override {
    VhogLayout layout = options.vhog.layout;
    if (layout.cell_size == 0) layout.cell_size = std::max(1, layout.grid_size / 5);
    if (layout.azimuth_bins == 0) layout.azimuth_bins = 2 * layout.polar_bins;
    return std::make_shared<const VhogMethod>(VhogConfig{MakeShapeConfig(options), layout});
  }

 private:
  size_t min_samples_per_shape() const override { return 3; }

  std::shared_ptr<const Method> FitClassifier(std::span<const Sample* const> samples,
                                              const TrainingContext& context) const override {
    ReducedOptions reduction = context.options.vhog.reduction;
    // With one class the cross-entropy has no gradient, so a network's familiarity would be noise.
    if (context.set.classes.size() == 1) reduction.head = ReducedOptions::Head::kSvm;
    return std::make_shared<VhogMethod>(
        context.GetMethod<VhogMethod>().config(),
        FitReducedClassifier(samples, context.set.classes.size(), reduction, context.options.seed,
                             context.execution));
  }
};

}  // namespace

const Trainer& GetVhogTrainer() {
  static const VhogTrainer trainer;
  return trainer;
}

}  // namespace anyview
