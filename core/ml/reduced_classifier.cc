#include "core/ml/reduced_classifier.h"

#include <algorithm>
#include <cmath>

#include "core/base/stage_timer.h"
#include "core/ml/regression.h"

namespace anyview {

Scores Svm::ComputeScores(std::span<const float> point) const {
  const float squared_norm = ComputeDotProduct(point, point);
  std::vector<float> kernel = support_vectors(point);
  for (float& value : kernel) value = std::exp(-gamma * std::max(0.0F, value + squared_norm));
  const std::vector<float> decision_values = decision_functions(kernel);

  // Loss-based decoding of error-correcting output codes: a class's score is the negated mean hinge
  // loss of its binary classifiers.
  Scores scores{.classes = std::vector<float>(class_count)};
  const float pair_weight = 1 / static_cast<float>(std::max<size_t>(class_count, 2) - 1);
  auto decision_value = decision_values.begin();
  for (size_t a = 0; a < class_count; ++a) {
    for (size_t b = a + 1; b < class_count; ++b, ++decision_value) {
      scores.classes[a] -= pair_weight * std::max(0.0F, 1 - *decision_value);
      scores.classes[b] -= pair_weight * std::max(0.0F, 1 + *decision_value);
    }
  }
  scores.familiarity = std::ranges::max(scores.classes) + std::ranges::max(kernel);
  return scores;
}

Scores Mlp::ComputeScores(std::span<const float> point) const {
  std::vector<float> activations = hidden_layer(point);
  for (float& value : activations) value = std::max(0.0F, value);
  Scores scores{.classes = output_layer(activations)};
  scores.familiarity = std::ranges::max(scores.classes);
  return scores;
}

Scores ReducedClassifier::ComputeScores(std::span<const float> features) const {
  std::vector<float> reduced;
  if (pca) {
    features = reduced = (*pca)(features);
    StageTimer::EndStage("PCA");
  }
  return std::visit([&](const auto& classifier) { return classifier.ComputeScores(features); },
                    head);
}

}  // namespace anyview
