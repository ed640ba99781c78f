#include "core/ml/fit/mlp_fit.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace anyview {
namespace {

using Eigen::Index;

constexpr Index kBatchSize = 128;
constexpr int kStepCount = 2000;
constexpr double kLearningRate = 0.01;
constexpr double kWeightDecay = 0.05;

constexpr double kInputDropoutRate = 0.2;

RowMatrix SampleNormalMatrix(Index rows, Index columns, double standard_deviation, Random& random) {
  RowMatrix values(rows, columns);
  for (float& value : values.reshaped())
    value = static_cast<float>(random.SampleNormal(standard_deviation));
  return values;
}

// Adam with decoupled weight decay (Loshchilov and Hutter).
class AdamW {
 public:
  explicit AdamW(MlpWeights weights) : first_moments_(std::move(weights)) {
    for (RowMatrix& mean : first_moments_) mean.setZero();
    second_moments_ = first_moments_;
  }

  void ApplyGradient(const MlpWeights& gradient, const std::array<double, 4>& learning_rates,
                     MlpWeights& weights) {
    ++step_count_;
    const double bias_correction =
        std::sqrt(1 - std::pow(0.99, step_count_)) / (1 - std::pow(0.9, step_count_));
    for (size_t i = 0; i < weights.size(); ++i) {
      // The small constants keep the moments of a zero gradient from becoming subnormal, which is
      // slow.
      first_moments_[i].array() =
          0.9F * first_moments_[i].array() + 0.1F * gradient[i].array() + 1e-20F;
      second_moments_[i].array() =
          0.99F * second_moments_[i].array() + 0.01F * gradient[i].array().square() + 1e-18F;
      weights[i].array() =
          static_cast<float>(1 - learning_rates[i] * kWeightDecay) * weights[i].array() -
          static_cast<float>(learning_rates[i] * bias_correction) * first_moments_[i].array() *
              second_moments_[i].array().rsqrt();
    }
  }

 private:
  MlpWeights first_moments_;
  MlpWeights second_moments_;
  int step_count_ = 0;
};

}  // namespace

MlpLoss ComputeMlpLoss(const MlpWeights& weights, const RowMatrix& inputs,
                       std::span<const size_t> labels, std::span<const double> class_weights) {
  const RowMatrix activations =
      (MultiplyMatrices(inputs, weights[0]).rowwise() + weights[1].row(0)).cwiseMax(0);
  RowMatrix output_gradient =
      MultiplyMatrices(activations, weights[2]).rowwise() + weights[3].row(0);
  MlpLoss loss;
  for (Index i = 0; i < output_gradient.rows(); ++i) {
    const auto label = static_cast<Index>(labels[i]);
    const double sample_weight = class_weights[label] / static_cast<double>(output_gradient.rows());
    auto row = output_gradient.row(i).array();
    row = (row - row.maxCoeff()).max(-30).exp();
    row /= row.sum();
    loss.value -= sample_weight * std::log(row[label]);
    row[label] -= 1;
    row *= static_cast<float>(sample_weight);
  }
  const RowMatrix hidden_gradient =
      (activations.array() > 0)
          .select(MultiplyMatrices(output_gradient, weights[2].transpose()), 0);
  loss.gradient = {
      MultiplyMatrices(inputs.transpose(), hidden_gradient), hidden_gradient.colwise().sum(),
      MultiplyMatrices(activations.transpose(), output_gradient), output_gradient.colwise().sum()};
  return loss;
}

Mlp FitMlp(LabeledPoints training_set, size_t hidden_size, Random& random) {
  const Index input_size = training_set.points.cols();
  const auto neuron_count = static_cast<Index>(hidden_size);
  const auto class_count = static_cast<Index>(training_set.class_count);
  const auto scale = static_cast<float>(3 / std::sqrt(training_set.ComputeTotalVariance()));
  const Eigen::RowVectorXf mean = ComputeMeanRow(training_set.points);
  training_set.points.rowwise() -= mean;
  training_set.points *= scale;

  // Scales the first layer's initial weights and learning rate by 1 / sqrt(fan-in).
  const double fan_in_scale = std::min(1.0, 10 / std::sqrt(input_size));
  MlpWeights weights = {
      SampleNormalMatrix(input_size, neuron_count, 0.1 * fan_in_scale, random),
      RowMatrix::Zero(1, neuron_count),
      SampleNormalMatrix(neuron_count, class_count, 1 / std::sqrt(neuron_count), random),
      RowMatrix::Zero(1, class_count)};
  const std::vector<double> class_weights =
      ComputeBalancedClassWeights(training_set.labels, training_set.class_count);
  AdamW optimizer(weights);
  RowMatrix batch(kBatchSize, input_size);
  std::vector<size_t> labels(kBatchSize);
  Eigen::RowVectorXf dropout_mask(input_size + kBatchSize);
  for (int step = 0; step < kStepCount; ++step) {
    for (float& factor : dropout_mask)
      factor = random.SampleBernoulli(kInputDropoutRate)
                   ? 0
                   : static_cast<float>(1 / (1 - kInputDropoutRate));
    for (Index i = 0; i < kBatchSize; ++i) {
      const size_t sample_index = random.SampleIndex(training_set.labels.size());
      batch.row(i) = training_set.points.row(static_cast<Index>(sample_index))
                         .cwiseProduct(dropout_mask.segment(i, input_size));
      labels[i] = training_set.labels[sample_index];
    }
    const double learning_rate =
        kLearningRate * (1 + std::cos(std::numbers::pi * step / kStepCount)) / 2;
    optimizer.ApplyGradient(
        ComputeMlpLoss(weights, batch, labels, class_weights).gradient,
        {learning_rate * fan_in_scale, learning_rate, learning_rate, learning_rate}, weights);
  }
  weights[0] *= scale;
  return {MakeLinearMap(weights[0], weights[1] - mean * weights[0]),
          MakeLinearMap(weights[2], weights[3])};
}

}  // namespace anyview
