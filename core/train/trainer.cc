#include "core/train/trainer.h"

#include <utility>

#include "core/base/status_macros.h"

namespace anyview {

absl::StatusOr<Model> Trainer::PrepareAndFit(std::shared_ptr<const Method> method,
                                             std::span<const Example* const> examples,
                                             const TrainOptions& options,
                                             const Execution& execution,
                                             const SkipHandler& on_skip) const {
  TrainingContext context{
      .untrained = std::make_shared<const Model>(Model{.method = std::move(method)}),
      .options = options,
      .execution = execution};
  ASSIGN_OR_RETURN(context.set,
                   PrepareTrainingSet(examples, context, randomizes_sensor(), on_skip));
  return Fit(context);
}

}  // namespace anyview
