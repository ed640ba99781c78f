#pragma once

#include <span>

#include "core/methods/common/whole_shape_config.h"
#include "core/ml/fit/sample.h"
#include "core/train/trainer.h"

namespace anyview {

// Augmentation and cross-validated calibration for the methods with kWholeShapeTraits.
class WholeShapeTrainer : public Trainer {
 public:
  std::vector<MethodOption> ListModifiedOptions(const TrainOptions& options) const override;
  absl::StatusOr<Model> Fit(const TrainingContext& context) const final;

 protected:
  static WholeShapeConfig MakeShapeConfig(const TrainOptions& options);

 private:
  // Counts the shape itself and its augmented variants.
  virtual size_t min_samples_per_shape() const = 0;

  // Returns the configured method with a classifier fitted to `samples`, which is not empty.
  virtual std::shared_ptr<const Method> FitClassifier(std::span<const Sample* const> samples,
                                                      const TrainingContext& context) const = 0;
};

}  // namespace anyview
