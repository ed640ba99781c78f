#pragma once

#include <cstddef>
#include <vector>

#include "core/train/training_set.h"

namespace anyview {

// The folds of the cross-validation that calibrates a model.
inline constexpr size_t kInnerFoldCount = 5;
// The fold of a class's only source.
inline constexpr size_t kNeverHeldOut = kInnerFoldCount;

struct SourcePlan {
  size_t view_count = 0;
  size_t fold = 0;  // Shared by all views of the source.
};

// Distributes about `total_view_count` views over set.sources. Rare classes get more views per
// source, and the simulated views of a class never outnumber those of its real scans.
std::vector<SourcePlan> PlanSamples(const TrainingSet& set, size_t total_view_count);

}  // namespace anyview
