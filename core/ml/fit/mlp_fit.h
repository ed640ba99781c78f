#pragma once

#include <array>
#include <span>

#include "core/base/random.h"
#include "core/ml/fit/labeled_points.h"
#include "core/ml/reduced_classifier.h"

namespace anyview {

// The hidden layer's weights and bias row, followed by those of the output layer.
using MlpWeights = std::array<RowMatrix, 4>;

struct MlpLoss {
  double value = 0;
  MlpWeights gradient;
};

// Returns the class-weighted mean softmax cross-entropy over the rows of `inputs`, and its gradient
// by backpropagation.
MlpLoss ComputeMlpLoss(const MlpWeights& weights, const RowMatrix& inputs,
                       std::span<const size_t> labels, std::span<const double> class_weights);

// Trains with AdamW, input dropout and a cosine learning rate schedule.
Mlp FitMlp(LabeledPoints training_set, size_t hidden_size, Random& random);

}  // namespace anyview
