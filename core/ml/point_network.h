#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/kernels/dense_layer.h"

namespace anyview {

// A PointNet (Qi et al. 2017). Three layers are applied to each point. The head's input is the
// maximum of the third over the points, the mean of the second, and the set's global features.
struct PointNetwork {
  static constexpr size_t kPointLayerCount = 3;

  // The point layers, then the three layers of the head. All but the last apply ReLU.
  std::array<DenseLayer, 6> layers;

  size_t point_feature_count() const { return layers[0].input_size(); }
  size_t pooled_size() const { return layers[2].output_size() + layers[1].output_size(); }
  size_t output_size() const { return layers.back().output_size(); }
};

// Whether the layers' shapes are consistent, their weights are finite, and the network has these
// inputs and at least `min_output_size` outputs.
bool HasShape(const PointNetwork& network, size_t point_feature_count, size_t global_feature_count,
              size_t min_output_size);

// The inputs of several point sets, each with at least one point.
struct PointSetBatch {
  std::vector<float> point_features;   // One row per point, set after set.
  std::vector<float> global_features;  // One row per set.
  std::vector<uint32_t> point_counts;

  void Clear() {
    point_features.clear();
    global_features.clear();
    point_counts.clear();
  }
};

// The buffers of a forward pass, which can be reused between batches.
struct PointNetworkActivations {
  // Whether to keep values[0] and values[1] for every set, as backpropagation needs.
  bool keep_point_layers = false;
  // The outputs of each layer. values[2] holds only the last set's.
  std::array<std::vector<float>, 6> values;
  std::vector<float> head_input;
  std::vector<int32_t> argmax;  // For each set and output of layer 2, the point with the maximum.
};

// Returns one row of output_size() values per set, which `activations` owns. The result is the same
// on every instruction set.
std::span<const float> RunPointNetwork(const PointNetwork& network, const PointSetBatch& batch,
                                       PointNetworkActivations& activations);

}  // namespace anyview
