#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/parallel.h"
#include "core/ml/fit/sample.h"
#include "core/ml/symmetric_classifier.h"

namespace anyview {

// `samples` must not be empty; their features are cube fields, and their labels are below
// `class_count`. Up to 4,096 samples become Nyström landmarks, those of kind kTypical first.
SymmetricClassifier FitSymmetricClassifier(std::span<const Sample* const> samples,
                                           size_t class_count, bool aligned, uint64_t seed,
                                           const Execution& execution);

}  // namespace anyview
