#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/ml/fit/sample.h"
#include "core/ml/kernel_classifier.h"

namespace anyview {

// At least one sample must be a complete view, and all labels must be below `class_count`.
// `clutter` holds the feature vectors of out-of-distribution objects.
KernelClassifier FitKernelClassifier(std::span<const Sample* const> samples,
                                     std::span<const std::vector<float>> clutter,
                                     size_t class_count, uint64_t seed);

}  // namespace anyview
