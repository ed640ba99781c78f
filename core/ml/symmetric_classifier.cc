#include "core/ml/symmetric_classifier.h"

#include <algorithm>
#include <cmath>

#include "core/base/stage_timer.h"
#include "core/kernels/reflection_kernel.h"
#include "core/ml/regression.h"

namespace anyview {

namespace {

using cube::kParityCount;

ReflectionWeights GetReflectionWeights(size_t permutation, bool aligned) {
  if (!aligned) return {1, 1, 1, 1, 1, 1, 1, 1};
  return {permutation == 0 ? 1 : 0.5F, 0.5F, 0.5F, 0.5F, 0, 0, 0, 0};
}

}  // namespace

SymmetricClassifier::Embedding SymmetricClassifier::ComputeEmbedding(
    std::span<const float> features) const {
  Embedding embedding{.components = std::vector<cube::ParityComponents>(permutation_count())};
  for (size_t permutation = 0; permutation < embedding.components.size(); ++permutation) {
    const cube::ParityComponents components = cube::DecomposeByParity(features, permutation);
    for (size_t p = 0; p < kParityCount; ++p)
      embedding.components[permutation][p] = embeddings[p](components[p]);
  }
  for (const std::vector<float>& component : embedding.components[0])
    embedding.squared_norm += ComputeDotProduct(component, component);
  float self_similarity = 0;
  for (size_t permutation = 0; permutation < permutation_count(); ++permutation) {
    const cube::ParityComponents& components = embedding.components[permutation];
    cube::ParityComponents terms;
    for (size_t p = 0; p < kParityCount; ++p)
      terms[p] = {-2 * ComputeDotProduct(components[p], embedding.components[0][p])};
    AddReflectionSimilarities(terms, 2 * embedding.squared_norm,
                              GetReflectionWeights(permutation, aligned), {&self_similarity, 1});
  }
  embedding.scale = 1 / std::sqrt(self_similarity);
  return embedding;
}

std::vector<float> SymmetricClassifier::ComputeSimilarities(const Embedding& embedding) const {
  // Parity is the outer loop, so that each landmark matrix is loaded from memory once.
  std::vector<cube::ParityComponents> terms(embedding.components.size());
  for (size_t p = 0; p < kParityCount; ++p) {
    for (size_t permutation = 0; permutation < terms.size(); ++permutation)
      terms[permutation][p] = landmarks[p](embedding.components[permutation][p]);
  }
  std::vector<float> sums(landmark_scales.size());
  for (size_t permutation = 0; permutation < terms.size(); ++permutation)
    AddReflectionSimilarities(terms[permutation], embedding.squared_norm,
                              GetReflectionWeights(permutation, aligned), sums);
  for (size_t i = 0; i < sums.size(); ++i) sums[i] *= embedding.scale * landmark_scales[i];
  return sums;
}

Scores SymmetricClassifier::ComputeScores(std::span<const float> features) const {
  const Embedding embedding = ComputeEmbedding(features);
  StageTimer::EndStage("PCA");
  const std::vector<float> similarities = ComputeSimilarities(embedding);
  Scores scores{.classes = output_weights(similarities)};
  scores.familiarity = std::ranges::max(scores.classes) + std::ranges::max(similarities);
  return scores;
}

}  // namespace anyview
