#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/kernels/cube_field.h"
#include "core/kernels/linear_map.h"
#include "core/ml/scores.h"

namespace anyview {

// Kernel ridge regression on cube fields, with a group-invariant kernel: it is summed over the 48
// symmetries of the cube, so the order and signs of a shape's estimated axes are irrelevant.
struct SymmetricClassifier {
  bool aligned = false;  // Use only the symmetries that fix z; non-identity ones weigh 0.5.
  // One per parity component: projects it onto its principal axes, scaled to unit kernel bandwidth.
  std::array<LinearMap, cube::kParityCount> embeddings;
  // One per parity component: maps its projection to -2 times the dot product with each landmark's.
  // The bias of the first is the landmarks' squared norms.
  std::array<LinearMap, cube::kParityCount> landmarks;
  std::vector<float> landmark_scales;  // Embedding::scale of each landmark.
  LinearMap output_weights;            // Kernel values to class scores.

  struct Embedding {
    std::vector<cube::ParityComponents> components;  // One entry per axis permutation.
    float squared_norm = 0;
    float scale = 0;  // Normalizes the field's self-similarity to 1.
  };

  size_t permutation_count() const {
    return aligned ? cube::kUprightPermutationCount : cube::kPermutationCount;
  }

  Embedding ComputeEmbedding(std::span<const float> features) const;

  // Returns the kernel value, in [0, 1], of each landmark, identical on every instruction set.
  std::vector<float> ComputeSimilarities(const Embedding& embedding) const;

  Scores ComputeScores(std::span<const float> features) const;
};

}  // namespace anyview
