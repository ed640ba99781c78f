#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/ml/scores.h"

// Template matching of normalized histograms, after Watson 2021.
namespace anyview {

using Histogram = std::vector<float>;

// Returns the Jensen-Shannon divergence in nats, in [0, ln 2]. `p` and `q` must have equal sizes.
double ComputeJensenShannonDivergence(std::span<const float> p, std::span<const float> q);

struct HistogramTemplate {
  Histogram mean;
  Histogram standard_deviation;
  // Held-out views, for recalibrating the model when a class is added or removed.
  std::vector<Histogram> validation_views;
};

// Computes the per-bin weighted mean and standard deviation. `views` must not be empty. `weights`
// holds one value per view, or is empty for uniform weights.
HistogramTemplate MakeTemplate(std::span<const Histogram> views,
                               std::span<const double> weights = {});

// Returns, per bin, |difference of means| / (sum of standard deviations), or 0 if that sum is 0.
std::vector<float> ComputeSignalToNoise(const HistogramTemplate& a, const HistogramTemplate& b);

enum class DecisionRule : uint8_t {
  kVote,           // Each bin votes for the nearest template.
  kJensenShannon,  // The template with the minimum divergence.
};

struct TemplateClassifier {
  DecisionRule decision = DecisionRule::kVote;
  std::vector<HistogramTemplate> templates;  // One per class, with equal bin counts.

  Scores ComputeScores(std::span<const float> histogram) const;
};

}  // namespace anyview
