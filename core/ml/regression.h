#pragma once

#include <span>
#include <vector>

// Linear models of a few inputs. All input vectors have equal length; a bias is a constant input
// of 1.
namespace anyview {

float ComputeDotProduct(std::span<const float> weights, std::span<const float> input);

// Least squares with the L2 penalty `ridge` on every weight. `inputs` must not be empty.
std::vector<float> FitRidgeRegression(std::span<const std::vector<float>> inputs,
                                      std::span<const float> targets, double ridge);

struct LogisticExample {
  std::span<const float> input;
  float logit = 0;  // The current value: ComputeDotProduct(weights, input) plus any offset.
  bool outcome = false;
  double weight = 1;
};

// Applies one Newton-Raphson (IRLS) step of L2-regularized logistic regression to `weights`.
void ApplyLogisticNewtonStep(std::span<const LogisticExample> examples, double ridge,
                             std::span<float> weights);

}  // namespace anyview
