#include "core/ml/templates.h"

#include <algorithm>
#include <cmath>

namespace anyview {
namespace {

// Ties split a bin's vote equally, so bins that are empty in all templates favor no class.
std::vector<float> ComputeVoteFractions(std::span<const HistogramTemplate> templates,
                                        std::span<const float> histogram) {
  std::vector<float> vote_fractions(templates.size());
  std::vector<float> differences(templates.size());
  for (size_t bin = 0; bin < histogram.size(); ++bin) {
    std::ranges::transform(templates, differences.begin(), [&](const HistogramTemplate& t) {
      return std::abs(t.mean[bin] - histogram[bin]);
    });
    const float min_difference = std::ranges::min(differences);
    const float vote =
        1 / static_cast<float>(std::ranges::count(differences, min_difference) * histogram.size());
    for (size_t c = 0; c < differences.size(); ++c)
      vote_fractions[c] += differences[c] == min_difference ? vote : 0;
  }
  return vote_fractions;
}

}  // namespace

double ComputeJensenShannonDivergence(std::span<const float> p, std::span<const float> q) {
  double sum = 0;
  for (size_t bin = 0; bin < p.size(); ++bin) {
    const double mixture = (static_cast<double>(p[bin]) + q[bin]) / 2;
    for (const double probability : {p[bin], q[bin]})
      sum += probability > 0 ? probability * std::log(probability / mixture) : 0;
  }
  return std::max(0.0, sum / 2);
}

HistogramTemplate MakeTemplate(std::span<const Histogram> views, std::span<const double> weights) {
  const size_t bin_count = views.front().size();
  HistogramTemplate result{.mean = Histogram(bin_count),
                           .standard_deviation = Histogram(bin_count)};
  for (size_t bin = 0; bin < bin_count; ++bin) {
    double total_weight = 0;
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < views.size(); ++i) {
      const double weight = weights.empty() ? 1 : weights[i];
      total_weight += weight;
      sum += weight * views[i][bin];
      squares += weight * views[i][bin] * views[i][bin];
    }
    const double mean = sum / total_weight;
    result.mean[bin] = static_cast<float>(mean);
    result.standard_deviation[bin] =
        static_cast<float>(std::sqrt(std::max(0.0, squares / total_weight - mean * mean)));
  }
  return result;
}

std::vector<float> ComputeSignalToNoise(const HistogramTemplate& a, const HistogramTemplate& b) {
  std::vector<float> ratios(a.mean.size());
  for (size_t bin = 0; bin < ratios.size(); ++bin) {
    const float noise = a.standard_deviation[bin] + b.standard_deviation[bin];
    ratios[bin] = noise > 0 ? std::abs(a.mean[bin] - b.mean[bin]) / noise : 0;
  }
  return ratios;
}

Scores TemplateClassifier::ComputeScores(std::span<const float> histogram) const {
  Scores scores;
  // The Jensen-Shannon distance (the divergence's square root) is a metric, and scales better for a
  // softmax.
  for (const HistogramTemplate& t : templates)
    scores.classes.push_back(
        -static_cast<float>(std::sqrt(ComputeJensenShannonDivergence(histogram, t.mean))));
  scores.familiarity = std::ranges::max(scores.classes);
  if (decision == DecisionRule::kVote) {
    const std::vector<float> vote_fractions = ComputeVoteFractions(templates, histogram);
    // The distance only breaks ties.
    for (size_t c = 0; c < vote_fractions.size(); ++c)
      scores.classes[c] = vote_fractions[c] + 1e-4F * scores.classes[c];
  }
  return scores;
}

}  // namespace anyview
