#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "core/kernels/linear_map.h"
#include "core/ml/scores.h"

// The classifiers of Vilar, Krug and Thörnberg 2021.
namespace anyview {

// A one-versus-one support vector machine with a Gaussian (RBF) kernel.
struct Svm {
  float gamma = 1;
  LinearMap support_vectors;  // Point p to |v|² - 2 p·v for each support vector v.
  // Kernel values to the decision value of each class pair (0, 1), (0, 2), ..., (1, 2), ...,
  // positive for the pair's first class. A one-class model has a single, unused output.
  LinearMap decision_functions;
  size_t class_count = 0;

  Scores ComputeScores(std::span<const float> point) const;
};

// A multilayer perceptron with one hidden ReLU layer.
struct Mlp {
  LinearMap hidden_layer;
  LinearMap output_layer;

  Scores ComputeScores(std::span<const float> point) const;
};

// Optional PCA, followed by an SVM or an MLP.
struct ReducedClassifier {
  std::optional<LinearMap> pca;
  float explained_variance = 1;  // The fraction of the training variance that PCA retains.
  std::variant<Svm, Mlp> head;

  Scores ComputeScores(std::span<const float> features) const;
};

}  // namespace anyview
