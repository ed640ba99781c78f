#include "core/methods/any_pose/any_pose_method.h"
#include "core/methods/common/whole_shape_trainer.h"
#include "core/ml/fit/symmetric_fit.h"

namespace anyview {
namespace {

class AnyPoseTrainer final : public WholeShapeTrainer {
 public:
  absl::StatusOr<std::shared_ptr<const Method>> CreateMethod(
      const TrainOptions& options, std::span<const Example* const> /*examples*/) const override {
    return std::make_shared<const AnyPoseMethod>(MakeShapeConfig(options));
  }

 private:
  size_t min_samples_per_shape() const override { return 2; }

  std::shared_ptr<const Method> FitClassifier(std::span<const Sample* const> samples,
                                              const TrainingContext& context) const override {
    const WholeShapeConfig& config = context.GetMethod<AnyPoseMethod>().config();
    return std::make_shared<AnyPoseMethod>(
        config, FitSymmetricClassifier(samples, context.set.classes.size(), config.aligned,
                                       context.options.seed, context.execution));
  }
};

}  // namespace

const Trainer& GetAnyPoseTrainer() {
  static const AnyPoseTrainer trainer;
  return trainer;
}

}  // namespace anyview
