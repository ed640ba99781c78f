#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/ml/kernel_classifier.h"
#include "core/recognize/early_stopping.h"
#include "core/train/arrival.h"
#include "core/train/sample_plan.h"

namespace anyview {

// One view, scored by a classifier that was not fitted to it.
struct ValidationSample {
  HeldOutScores complete_view;
  // For each arrival pattern, the view's state after each chunk but the last.
  std::array<std::vector<ViewSnapshot>, kArrivalPatterns.size()> snapshots;
};

// fold_classifiers[i] scores the sources of fold i in `plan`; they are skipped if it is empty. The
// sample count is proportional to `training_view_count`.
std::vector<ValidationSample> GenerateValidationSamples(
    const TrainingContext& context, std::span<const SourcePlan> plan,
    std::span<const KernelClassifier> fold_classifiers, size_t training_view_count);

}  // namespace anyview
