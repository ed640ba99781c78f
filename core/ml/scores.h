#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace anyview {

// A classifier's output for one view. Higher values mean a better match.
struct Scores {
  std::vector<float> classes;
  float familiarity = 0;  // Similarity to the training data.

  // Empty unless the classifier was also trained on partial views:
  std::vector<float> early;      // The class scores if the view is incomplete.
  std::vector<float> embedding;  // The view's coordinates in the embedding space.
};

// Returns the index of the first maximum. `values` must not be empty.
size_t ArgMax(std::span<const float> values);

// Returns scores[label] minus the maximum of the other scores, or minus 0 if there are none.
float ComputeMargin(std::span<const float> scores, size_t label);

// Returns softmax(inverse_temperature * scores).
std::vector<float> ComputeSoftmax(std::span<const float> scores, float inverse_temperature);

}  // namespace anyview
