#include "core/train/early_stopping_fit.h"

#include <algorithm>

#include "core/ml/regression.h"

namespace anyview {
namespace {

using PerPattern = std::array<double, kArrivalPatterns.size()>;

// Fractions of first settled labels that differ from the final label.
constexpr double kMaxErrorRate = 0.02;
constexpr double kTargetErrorRate = 0.01;
// The weight of a wrong label relative to a correct one. The beam patterns have a higher minimum
// than their samples require, because no simulated firing order matches a real sensor's exactly.
constexpr PerPattern kMinErrorCosts = {20, 20, 300, 300, 20};
constexpr double kMaxErrorCost = 3000;
constexpr double kEarlyStoppingRidge = 10;

// One snapshot at which a sample could settle.
struct DecisionPoint {
  EarlyStoppingRule::Features features;
  size_t sample_index;
  size_t pattern_index;
  bool has_final_label;
};

// The points of one sample and pattern are contiguous, in chronological order.
std::vector<DecisionPoint> CollectDecisionPoints(std::span<const ValidationSample> samples,
                                                 const Calibration& calibration) {
  std::vector<DecisionPoint> points;
  for (size_t i = 0; i < samples.size(); ++i) {
    const size_t final_label = ArgMax(samples[i].complete_view.scores.classes);
    for (size_t pattern = 0; pattern < kArrivalPatterns.size(); ++pattern) {
      EarlyStoppingRule rule;
      for (const ViewSnapshot& snapshot : samples[i].snapshots[pattern]) {
        const size_t label = ArgMax(calibration.ComputeEarlyScores(snapshot.scores).classes);
        if (const auto features = rule.ComputeFeatures(snapshot, label))
          points.push_back({*features, i, pattern, label == final_label});
      }
    }
  }
  return points;
}

struct StoppingCounts {
  PerPattern settled{};
  PerPattern wrong{};

  bool IsWithinErrorLimit() const {
    return std::ranges::equal(wrong, settled, [](double wrong_count, double settled_count) {
      return wrong_count <= kMaxErrorRate * settled_count;
    });
  }
};

// Counts the first decision point at which each sample settles, for each pattern.
StoppingCounts SimulateStopping(std::span<const DecisionPoint> points,
                                std::span<const float> weights) {
  StoppingCounts counts;
  const DecisionPoint* last_stop = nullptr;
  for (const DecisionPoint& point : points) {
    if (last_stop != nullptr && last_stop->sample_index == point.sample_index &&
        last_stop->pattern_index == point.pattern_index)
      continue;
    if (point.features.ComputeLogit(weights) < 0) continue;
    last_stop = &point;
    ++counts.settled[point.pattern_index];
    counts.wrong[point.pattern_index] += point.has_final_label ? 0 : 1;
  }
  return counts;
}

// One round of block coordinate descent: a Newton step on the shared weights, then one on each
// class's weights. Its cost does not grow with `class_count`.
void UpdateStoppingWeights(std::span<const DecisionPoint> points, const PerPattern& error_costs,
                           size_t class_count, std::span<float> weights) {
  const auto make_example = [&](const DecisionPoint& point, std::span<const float> input) {
    return LogisticExample{input, point.features.ComputeLogit(weights), point.has_final_label,
                           point.has_final_label ? 1 : error_costs[point.pattern_index]};
  };
  std::vector<LogisticExample> shared_examples;
  shared_examples.reserve(points.size());
  for (const DecisionPoint& point : points)
    shared_examples.push_back(make_example(point, point.features.shared));
  ApplyLogisticNewtonStep(shared_examples, kEarlyStoppingRidge,
                          weights.first(EarlyStoppingRule::kSharedWeightCount));

  std::vector<std::vector<LogisticExample>> class_examples(class_count);
  for (const DecisionPoint& point : points) {
    class_examples[point.features.label].push_back(
        make_example(point, point.features.arrival_order));
  }
  for (size_t label = 0; label < class_count; ++label) {
    ApplyLogisticNewtonStep(class_examples[label], kEarlyStoppingRidge,
                            weights.subspan(EarlyStoppingRule::GetClassWeightOffset(label),
                                            EarlyStoppingRule::kArrivalFeatureCount));
  }
}

}  // namespace

// A single threshold would make every pattern as conservative as the hardest. Instead, each pattern
// has its own error cost, which is adjusted until its error rate is near kTargetErrorRate.
std::vector<float> FitEarlyStoppingWeights(std::span<const ValidationSample> samples,
                                           const Calibration& calibration) {
  constexpr int kWarmUpIterations = 8;
  constexpr int kIterations = 24;
  const std::vector<DecisionPoint> points = CollectDecisionPoints(samples, calibration);
  if (points.empty()) return {};
  const size_t class_count = samples.front().complete_view.scores.classes.size();
  std::vector<float> weights(EarlyStoppingRule::GetClassWeightOffset(class_count));
  PerPattern error_costs = kMinErrorCosts;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    if (iteration >= kWarmUpIterations && iteration % 2 == 0) {
      const auto [settled, wrong] = SimulateStopping(points, weights);
      for (size_t p = 0; p < error_costs.size(); ++p) {
        const double error_ratio = (wrong[p] + 0.5) / (kTargetErrorRate * settled[p] + 0.5);
        error_costs[p] = std::clamp(error_costs[p] * std::clamp(error_ratio, 0.5, 2.0),
                                    kMinErrorCosts[p], kMaxErrorCost);
      }
    }
    UpdateStoppingWeights(points, error_costs, class_count, weights);
  }

  // weights[0] is the bias.
  StoppingCounts counts;
  while (!(counts = SimulateStopping(points, weights)).IsWithinErrorLimit()) weights[0] -= 0.1F;
  if (std::ranges::max(counts.settled) == 0) return {};
  return weights;
}

}  // namespace anyview
