#include "core/ml/fit/point_network_fit.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/kernels/gemm.h"

namespace anyview {
namespace {

// A minibatch is split into a fixed number of shards, whose gradients are summed in order.
constexpr size_t kShardCount = 4;
constexpr size_t kShardSize = 32;
constexpr double kPointNetworkWeightDecay = 0.05;

size_t AlignOutputSize(size_t size) {
  constexpr size_t kAlignment = DenseLayer::kOutputAlignment;
  return (size + kAlignment - 1) / kAlignment * kAlignment;
}

// Transposes the first `input_count` rows of the weights.
DenseLayer TransposeLayer(const DenseLayer& layer, size_t input_count) {
  DenseLayer transposed{std::vector<float>(input_count * layer.output_size()),
                        std::vector<float>(input_count)};
  for (size_t j = 0; j < layer.output_size(); ++j) {
    for (size_t i = 0; i < input_count; ++i)
      transposed.weights[j * input_count + i] = layer.weights[i * layer.output_size() + j];
  }
  return transposed;
}

void SetToZero(const PointNetwork& shape, PointNetwork& network) {
  for (size_t i = 0; i < shape.layers.size(); ++i) {
    network.layers[i].weights.assign(shape.layers[i].weights.size(), 0);
    network.layers[i].bias.assign(shape.layers[i].bias.size(), 0);
  }
}

void AddScaled(const float* __restrict values, float factor, size_t count, float* __restrict sums) {
  for (size_t i = 0; i < count; ++i) sums[i] += factor * values[i];
}

// Adds the gradient of one layer's parameters, given its inputs and the gradient of its outputs.
void AddLayerGradient(std::span<const float> inputs, std::span<const float> output_gradient,
                      DenseLayer& gradient) {
  const size_t input_size = gradient.input_size();
  const size_t output_size = gradient.output_size();
  const size_t row_count = inputs.size() / input_size;
  AddMatrixProduct({inputs.data(), input_size, row_count, 1, input_size},
                   {output_gradient.data(), row_count, output_size, output_size, 1},
                   gradient.weights.data());
  std::vector<float> means(output_size);
  ComputeColumnMeans(output_gradient, means);
  AddScaled(means.data(), static_cast<float>(row_count), output_size, gradient.bias.data());
}

void ApplyReluDerivative(const float* outputs, std::span<float> gradient) {
  for (size_t i = 0; i < gradient.size(); ++i) gradient[i] = outputs[i] > 0 ? gradient[i] : 0;
}

// The buffers of one shard.
struct Shard {
  PointSetBatch batch;
  PointNetworkActivations activations{.keep_point_layers = true};
  std::vector<float> output_gradient;
  PointNetwork gradient;
};

}  // namespace

PointNetwork InitializePointNetwork(const PointNetworkShape& shape, Random& random) {
  PointNetwork network;
  size_t input_size = shape.point_feature_count;
  for (size_t i = 0; i < network.layers.size(); ++i) {
    const bool is_last = i == shape.hidden_sizes.size();
    if (i == PointNetwork::kPointLayerCount)
      input_size = network.pooled_size() + shape.global_feature_count;
    const size_t output_size = is_last ? AlignOutputSize(shape.output_size) : shape.hidden_sizes[i];
    DenseLayer& layer = network.layers[i];
    layer = {std::vector<float>(input_size * output_size), std::vector<float>(output_size)};
    if (is_last) break;
    const double deviation = std::sqrt((i == PointNetwork::kPointLayerCount ? 0.5 : 2.0) /
                                       static_cast<double>(input_size));
    for (float& weight : layer.weights) weight = static_cast<float>(random.SampleNormal(deviation));
    // Spreads the first layer's hyperplanes over the input space.
    if (i == 0) {
      for (float& bias : layer.bias) bias = static_cast<float>(random.SampleNormal(0.3));
    }
    input_size = output_size;
  }
  return network;
}

PointNetworkBackpropagator::PointNetworkBackpropagator(const PointNetwork& network)
    : network_(network) {
  for (size_t i = 1; i < transposed_.size(); ++i) {
    const DenseLayer& layer = network.layers[i];
    transposed_[i] = TransposeLayer(
        layer, i == PointNetwork::kPointLayerCount ? network.pooled_size() : layer.input_size());
  }
}

void PointNetworkBackpropagator::ComputeGradient(const PointSetBatch& batch,
                                                 const PointNetworkActivations& activations,
                                                 std::span<const float> output_gradient,
                                                 PointNetwork& gradient) const {
  SetToZero(network_, gradient);
  const auto& values = activations.values;
  const size_t set_count = batch.point_counts.size();
  std::vector<float> pooled_gradient(output_gradient.begin(), output_gradient.end());
  for (size_t i = 5; i >= PointNetwork::kPointLayerCount; --i) {
    const bool is_first = i == PointNetwork::kPointLayerCount;
    AddLayerGradient(is_first ? activations.head_input : values[i - 1], pooled_gradient,
                     gradient.layers[i]);
    std::vector<float> input_gradient(set_count * transposed_[i].output_size());
    ApplyDenseLayer(transposed_[i], Activation::kIdentity, pooled_gradient, input_gradient.data());
    if (!is_first) ApplyReluDerivative(values[i - 1].data(), input_gradient);
    pooled_gradient = std::move(input_gradient);
  }

  // Only the point with the maximum receives a gradient from each output of layer 2.
  const size_t size0 = network_.layers[0].output_size();
  const size_t size1 = network_.layers[1].output_size();
  const size_t size2 = network_.layers[2].output_size();
  thread_local std::array<std::vector<float>, 2> point_gradients;
  point_gradients[0].resize(values[0].size());
  point_gradients[1].resize(values[1].size());
  DenseLayer transposed_gradient{std::vector<float>(size1 * size2), std::vector<float>(size1)};
  for (size_t set = 0, first = 0; set < set_count; first += batch.point_counts[set++]) {
    const size_t point_count = batch.point_counts[set];
    const float* pooled = &pooled_gradient[set * (size2 + size1)];
    const float* maxima = &activations.head_input[set * network_.layers[3].input_size()];
    const float* inputs = &values[1][first * size1];
    const std::span rows(&point_gradients[1][first * size1], point_count * size1);
    for (size_t i = 0; i < size1; ++i)
      rows[i] = pooled[size2 + i] / static_cast<float>(point_count);
    for (size_t p = 1; p < point_count; ++p) std::copy_n(rows.data(), size1, &rows[p * size1]);
    for (size_t c = 0; c < size2; ++c) {
      if (maxima[c] <= 0) continue;
      const size_t offset = activations.argmax[set * size2 + c] * size1;
      gradient.layers[2].bias[c] += pooled[c];
      AddScaled(inputs + offset, pooled[c], size1, &transposed_gradient.weights[c * size1]);
      AddScaled(&transposed_[2].weights[c * size1], pooled[c], size1, &rows[offset]);
    }
    ApplyReluDerivative(inputs, rows);
    const std::span previous_rows(&point_gradients[0][first * size0], point_count * size0);
    ApplyDenseLayer(transposed_[1], Activation::kIdentity, rows, previous_rows.data());
    ApplyReluDerivative(&values[0][first * size0], previous_rows);
  }
  gradient.layers[2].weights = TransposeLayer(transposed_gradient, size2).weights;
  AddLayerGradient(values[0], point_gradients[1], gradient.layers[1]);
  AddLayerGradient(batch.point_features, point_gradients[0], gradient.layers[0]);
}

PointNetworkTrainer::PointNetworkTrainer(PointNetwork network, const PointNetworkSchedule& schedule)
    : network_(std::move(network)), schedule_(schedule) {
  SetToZero(network_, first_moments_);
  SetToZero(network_, second_moments_);
}

void PointNetworkTrainer::ApplyGradient(const PointNetwork& gradient) {
  const auto step = static_cast<double>(++step_);
  const double progress = step / static_cast<double>(schedule_.step_count + 1);
  const double learning_rate = schedule_.learning_rate * std::min(1.0, progress / 0.04) *
                               (1 + std::cos(std::numbers::pi * progress)) / 2;
  const auto step_size = static_cast<float>(learning_rate * std::sqrt(1 - std::pow(0.99, step)) /
                                            (1 - std::pow(0.9, step)));
  for (size_t l = 0; l < network_.layers.size(); ++l) {
    for (const auto part : {&DenseLayer::weights, &DenseLayer::bias}) {
      const float decay = part == &DenseLayer::bias
                              ? 1
                              : static_cast<float>(1 - learning_rate * kPointNetworkWeightDecay);
      const float* g = (gradient.layers[l].*part).data();
      float* m = (first_moments_.layers[l].*part).data();
      float* v = (second_moments_.layers[l].*part).data();
      const std::span<float> w = network_.layers[l].*part;
      for (size_t i = 0; i < w.size(); ++i) {
        // The constants keep the moments of unused weights from becoming denormal, which is slow.
        m[i] = 0.9F * m[i] + 0.1F * g[i] + 1e-20F;
        v[i] = 0.99F * v[i] + 0.01F * g[i] * g[i] + 1e-16F;
        w[i] = decay * w[i] - step_size * m[i] / std::sqrt(v[i]);
      }
    }
  }
}

void PointNetworkTrainer::RunUntil(size_t end_step, const PointNetworkObjective& objective,
                                   const Execution& execution, std::string_view stage) {
  const PointNetwork& network = network_;
  std::array<Shard, kShardCount> shards;
  const size_t output_size = network.output_size();
  while (step_ < end_step) {
    const PointNetworkBackpropagator backpropagator(network);
    Execution{execution.threads}.ForEach(stage, kShardCount, [&](size_t s) {
      Shard& shard = shards[s];
      Random random(schedule_.seed, step_ * kShardCount + s);
      shard.batch.Clear();
      std::array<size_t, kShardSize> samples{};
      for (size_t& sample : samples) sample = objective.draw_sample(random, shard.batch);
      const std::span<const float> outputs =
          RunPointNetwork(network, shard.batch, shard.activations);
      shard.output_gradient.assign(outputs.size(), 0);
      for (size_t i = 0; i < kShardSize; ++i) {
        objective.compute_loss_gradient(
            samples[i], outputs.subspan(i * output_size, output_size),
            std::span(shard.output_gradient).subspan(i * output_size, output_size));
      }
      backpropagator.ComputeGradient(shard.batch, shard.activations, shard.output_gradient,
                                     shard.gradient);
    });
    for (const Shard& shard : std::span(shards).subspan(1)) {
      for (size_t l = 0; l < network.layers.size(); ++l) {
        for (const auto part : {&DenseLayer::weights, &DenseLayer::bias}) {
          const std::vector<float>& terms = shard.gradient.layers[l].*part;
          AddScaled(terms.data(), 1, terms.size(), (shards[0].gradient.layers[l].*part).data());
        }
      }
    }
    ApplyGradient(shards[0].gradient);
    if (execution.progress) execution.progress(stage, step_, schedule_.step_count);
  }
}

}  // namespace anyview
