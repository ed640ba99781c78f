#include "core/ml/scores.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace anyview {

size_t ArgMax(std::span<const float> values) {
  return std::ranges::max_element(values) - values.begin();
}

float ComputeMargin(std::span<const float> scores, size_t label) {
  float best_other_score = scores.size() == 1 ? 0 : std::numeric_limits<float>::lowest();
  for (size_t c = 0; c < scores.size(); ++c)
    best_other_score = c == label ? best_other_score : std::max(best_other_score, scores[c]);
  return scores[label] - best_other_score;
}

std::vector<float> ComputeSoftmax(std::span<const float> scores, float inverse_temperature) {
  const float max_score = scores[ArgMax(scores)];
  std::vector<float> probabilities;
  probabilities.reserve(scores.size());
  float total = 0;
  for (const float score : scores) {
    total += probabilities.emplace_back(std::exp(inverse_temperature * (score - max_score)));
  }
  for (float& probability : probabilities) probability /= total;
  return probabilities;
}

}  // namespace anyview
