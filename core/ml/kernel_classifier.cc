#include "core/ml/kernel_classifier.h"

#include <cmath>

#include "core/kernels/rational_quadratic.h"
#include "core/ml/regression.h"

namespace anyview {
namespace {

// The weight of the log Mahalanobis distance in familiarity. A low class score detects
// out-of-distribution objects between classes; the distance detects those far from all classes.
constexpr float kDistanceWeight = 1.3F;

float ComputeSquaredNorm(std::span<const float> values) {
  return ComputeDotProduct(values, values);
}

}  // namespace

std::vector<float> KernelClassifier::ComputeSimilarities(std::span<const float> embedded) const {
  const float squared_norm = ComputeSquaredNorm(embedded);
  std::vector<float> similarities = landmarks(embedded);
  for (float& value : similarities) value = EvaluateRationalQuadraticKernel(value + squared_norm);
  return similarities;
}

Scores KernelClassifier::ComputeScores(std::span<const float> features) const {
  Scores scores{.embedding = embedding(features)};
  const std::vector<float> similarities = ComputeSimilarities(scores.embedding);
  scores.classes = output_weights(similarities);
  scores.early = early_output_weights(similarities);
  const size_t predicted_class = ArgMax(scores.classes);
  const float log_distance =
      std::log(ComputeSquaredNorm(class_whitenings[predicted_class](scores.embedding)) + 1e-3F) / 2;
  scores.familiarity = scores.classes[predicted_class] - kDistanceWeight * log_distance;
  return scores;
}

}  // namespace anyview
