#include "core/ml/point_network.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace anyview {

bool HasShape(const PointNetwork& network, size_t point_feature_count, size_t global_feature_count,
              size_t min_output_size) {
  const auto is_finite = [](float value) { return std::isfinite(value); };
  size_t input_size = point_feature_count;
  for (size_t i = 0; i < network.layers.size(); ++i) {
    const DenseLayer& layer = network.layers[i];
    if (i == PointNetwork::kPointLayerCount)
      input_size = network.pooled_size() + global_feature_count;
    if (layer.bias.empty() || layer.output_size() % DenseLayer::kOutputAlignment != 0 ||
        layer.weights.size() != input_size * layer.output_size() ||
        !std::ranges::all_of(layer.weights, is_finite) ||
        !std::ranges::all_of(layer.bias, is_finite))
      return false;
    input_size = layer.output_size();
  }
  return input_size >= min_output_size;
}

std::span<const float> RunPointNetwork(const PointNetwork& network, const PointSetBatch& batch,
                                       PointNetworkActivations& activations) {
  const size_t set_count = batch.point_counts.size();
  if (set_count == 0) return {};
  const auto& layers = network.layers;
  auto& values = activations.values;
  const size_t max_point_count = std::ranges::max(batch.point_counts);
  const size_t kept_point_count =
      activations.keep_point_layers
          ? std::reduce(batch.point_counts.begin(), batch.point_counts.end())
          : max_point_count;
  for (size_t i = 0; i < layers.size(); ++i) {
    const size_t row_count = i < 2 ? kept_point_count : i == 2 ? max_point_count : set_count;
    values[i].resize(row_count * layers[i].output_size());
  }
  const size_t max_size = layers[2].output_size();
  const size_t head_size = layers[3].input_size();
  const size_t global_count = head_size - network.pooled_size();
  activations.head_input.resize(set_count * head_size);
  activations.argmax.resize(set_count * max_size);

  for (size_t set = 0, first_point = 0; set < set_count; first_point += batch.point_counts[set++]) {
    const size_t point_count = batch.point_counts[set];
    std::array<std::span<const float>, PointNetwork::kPointLayerCount + 1> rows = {
        std::span(batch.point_features)
            .subspan(first_point * layers[0].input_size(), point_count * layers[0].input_size())};
    for (size_t i = 0; i < PointNetwork::kPointLayerCount; ++i) {
      const size_t first_row = activations.keep_point_layers && i < 2 ? first_point : 0;
      float* output = &values[i][first_row * layers[i].output_size()];
      ApplyDenseLayer(layers[i], Activation::kRelu, rows[i], output);
      rows[i + 1] = {output, point_count * layers[i].output_size()};
    }
    const std::span head_row(&activations.head_input[set * head_size], head_size);
    ComputeColumnMaxima(rows[3], head_row.first(max_size), &activations.argmax[set * max_size]);
    ComputeColumnMeans(rows[2], head_row.subspan(max_size, layers[1].output_size()));
    std::copy_n(&batch.global_features[set * global_count], global_count,
                head_row.last(global_count).begin());
  }
  ApplyDenseLayer(layers[3], Activation::kRelu, activations.head_input, values[3].data());
  ApplyDenseLayer(layers[4], Activation::kRelu, values[3], values[4].data());
  ApplyDenseLayer(layers[5], Activation::kIdentity, values[4], values[5].data());
  return values[5];
}

}  // namespace anyview
