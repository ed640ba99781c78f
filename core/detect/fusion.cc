#include "core/detect/fusion.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>

#include "core/ml/scores.h"
#include "core/recognize/detector_model.h"

namespace anyview {
namespace {

// Neither side can veto a class on its own.
constexpr float kMinClassProbability = 0.01F;
// The familiarity counts within this interval around the model's threshold.
constexpr float kMinFamiliarityMargin = -0.5F;
constexpr float kMaxFamiliarityMargin = 0.5F;
constexpr double kMaxSmallClassLength = 2;

}  // namespace

FusedScores FuseScores(const Model& model, std::span<const float> probabilities,
                       const Verdict* verdict) {
  const FusionWeights& weights = model.detector->fusion;
  const size_t class_count = model.classes.size();
  // std::max returns its first argument if the second is NaN, which extreme weights can produce.
  const float clutter = std::max(1e-7F, probabilities[0]);
  const float objectness = std::max(1e-7F, 1 - probabilities[0]);
  absl::flat_hash_map<std::string_view, float> classifier_probabilities;
  for (size_t i = 0; verdict != nullptr && i < class_count; ++i)
    classifier_probabilities[verdict->ranking[i].label] = verdict->ranking[i].probability;

  std::vector<float> logits(class_count);
  float agreement = 0;
  for (size_t c = 0; c < class_count; ++c) {
    const float detector =
        std::clamp(std::max(0.0F, probabilities[c + 1] / objectness), 0.0F, 1.0F);
    const float classifier =
        verdict != nullptr ? classifier_probabilities[model.classes[c].label] : 0.5F;
    agreement += detector * classifier;
    logits[c] = weights.detector_exponent * std::log(detector + kMinClassProbability) +
                weights.classifier_exponent * std::log(classifier + kMinClassProbability);
  }
  const float familiarity =
      verdict == nullptr ? 0
                         : std::clamp(verdict->familiarity - model.calibration.unknown_threshold,
                                      kMinFamiliarityMargin, kMaxFamiliarityMargin);
  FusedScores fused{.class_probabilities = ComputeSoftmax(logits, 1)};
  float small_probability = 0;
  for (size_t c = 0; c < class_count; ++c) {
    if (model.classes[c].dimensions.x < kMaxSmallClassLength)
      small_probability += fused.class_probabilities[c];
  }
  const float log_odds =
      weights.small_class_bias * small_probability +
      weights.objectness * std::log(objectness / clutter) + weights.familiarity * familiarity +
      weights.agreement * std::log(agreement + kMinClassProbability) + weights.bias;
  fused.objectness = 1 / (1 + std::exp(-log_odds));
  return fused;
}

}  // namespace anyview
