#pragma once

#include <span>
#include <vector>

#include "core/kernels/linear_map.h"
#include "core/ml/scores.h"

namespace anyview {

// Kernel ridge regression with the Nyström approximation. The landmark count is fixed, so neither
// model size nor inference cost depends on the training set size.
struct KernelClassifier {
  LinearMap embedding;       // Features to a low-dimensional space with unit kernel bandwidth.
  LinearMap landmarks;       // Embedded point p to |landmark|² - 2 p·landmark.
  LinearMap output_weights;  // Kernel values to class scores.
  LinearMap early_output_weights;  // The same, also fitted to partial views.
  // One per class: centers and whitens an embedded point, so that the norm of the result is the
  // Mahalanobis distance to the class.
  std::vector<LinearMap> class_whitenings;

  // Returns the kernel value, in [0, 1], of each landmark.
  std::vector<float> ComputeSimilarities(std::span<const float> embedded) const;

  Scores ComputeScores(std::span<const float> features) const;
};

}  // namespace anyview
