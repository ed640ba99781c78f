#include "core/ml/regression.h"

#include <Eigen/Cholesky>
#include <cmath>
#include <numeric>

#include "core/ml/fit/matrix.h"

namespace anyview {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// Solves (X Xᵀ + ridge I) w = right_hand_side by Cholesky decomposition, where X is `columns`.
VectorXd SolveRidgeSystem(const MatrixXd& columns, double ridge, const VectorXd& right_hand_side) {
  MatrixXd gram = ridge * MatrixXd::Identity(columns.rows(), columns.rows());
  gram.selfadjointView<Eigen::Lower>().rankUpdate(columns);
  return gram.llt().solve(right_hand_side);
}

}  // namespace

float ComputeDotProduct(std::span<const float> weights, std::span<const float> input) {
  return std::inner_product(weights.begin(), weights.end(), input.begin(), 0.0F);
}

std::vector<float> FitRidgeRegression(std::span<const std::vector<float>> inputs,
                                      std::span<const float> targets, double ridge) {
  MatrixXd columns(inputs.front().size(), inputs.size());
  for (Index i = 0; i < columns.cols(); ++i) columns.col(i) = AsRowVector(inputs[i]).cast<double>();
  const VectorXd weights =
      SolveRidgeSystem(columns, ridge, columns * VectorXd(AsRowVector(targets).cast<double>()));
  return {weights.begin(), weights.end()};
}

void ApplyLogisticNewtonStep(std::span<const LogisticExample> examples, double ridge,
                             std::span<float> weights) {
  if (examples.empty()) return;
  MatrixXd columns(weights.size(), examples.size());
  VectorXd gradient = -ridge * AsRowVector(weights).cast<double>();
  for (Index i = 0; i < columns.cols(); ++i) {
    const auto& [input, logit, outcome, weight] = examples[i];
    const double probability = 1 / (1 + std::exp(-double{logit}));
    columns.col(i) = AsRowVector(input).cast<double>();
    gradient += weight * ((outcome ? 1 : 0) - probability) * columns.col(i);
    // The lower bound on the curvature limits the step size for confidently misclassified examples.
    columns.col(i) *= std::sqrt(weight * std::max(probability * (1 - probability), 1e-3));
  }
  const VectorXd step = SolveRidgeSystem(columns, ridge, gradient);
  for (Index i = 0; i < step.size(); ++i) weights[i] += static_cast<float>(step[i]);
}

}  // namespace anyview
