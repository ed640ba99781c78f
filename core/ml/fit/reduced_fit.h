#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/parallel.h"
#include "core/ml/fit/sample.h"
#include "core/ml/reduced_classifier.h"

namespace anyview {

struct ReducedOptions {
  enum class Head : uint8_t { kSvm, kNetwork };

  size_t component_count = 100;  // 0 disables PCA.
  Head head = Head::kSvm;
  double cost = 10;          // The SVM's regularization parameter C.
  size_t hidden_size = 128;  // The MLP's hidden neuron count.

  bool operator==(const ReducedOptions&) const = default;
};

// `samples` must not be empty, and all labels must be below `class_count`.
ReducedClassifier FitReducedClassifier(std::span<const Sample* const> samples, size_t class_count,
                                       const ReducedOptions& options, uint64_t seed,
                                       const Execution& execution);

}  // namespace anyview
