#pragma once

#include "core/base/parallel.h"
#include "core/ml/fit/labeled_points.h"
#include "core/ml/reduced_classifier.h"

namespace anyview {

// Uses at most the first 2,500 points of each class, because the kernel matrix of a class pair is
// held in memory.
Svm FitSvm(const LabeledPoints& training_set, double cost, const Execution& execution);

}  // namespace anyview
