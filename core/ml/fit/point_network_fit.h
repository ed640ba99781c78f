#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/ml/point_network.h"

namespace anyview {

struct PointNetworkShape {
  size_t point_feature_count = 0;
  size_t global_feature_count = 0;
  std::array<size_t, 5> hidden_sizes{};  // Multiples of DenseLayer::kOutputAlignment.
  size_t output_size = 0;                // Rounded up to such a multiple.
};

// He initialization, with a last layer of zeros.
PointNetwork InitializePointNetwork(const PointNetworkShape& shape, Random& random);

// Backpropagation through a PointNetwork whose weights do not change while this object is in use.
class PointNetworkBackpropagator {
 public:
  explicit PointNetworkBackpropagator(const PointNetwork& network);

  // Overwrites `gradient` with the gradient of a loss with respect to the weights, given its
  // gradient with respect to the outputs. `activations` is from RunPointNetwork with
  // keep_point_layers set. Thread-safe.
  void ComputeGradient(const PointSetBatch& batch, const PointNetworkActivations& activations,
                       std::span<const float> output_gradient, PointNetwork& gradient) const;

 private:
  // Layer i maps the gradient of layer i's outputs to that of its inputs. Layer 0 is not needed.
  std::array<DenseLayer, 6> transposed_;
  const PointNetwork& network_;
};

// A training set and its loss. Both functions are called concurrently.
struct PointNetworkObjective {
  // Appends one randomly drawn sample to the batch, and returns its identifier.
  std::function<size_t(Random&, PointSetBatch&)> draw_sample;
  // Writes the gradient of the sample's loss with respect to `outputs`. `gradient` starts as zeros.
  std::function<void(size_t sample, std::span<const float> outputs, std::span<float> gradient)>
      compute_loss_gradient;
};

struct PointNetworkSchedule {
  size_t step_count = 0;
  double learning_rate = 4e-3;
  uint64_t seed = 1;
};

// Minimizes the mean loss by AdamW (Loshchilov and Hutter 2019) on minibatches of 128, with a
// linear warm-up and cosine decay. The result does not depend on the number of threads.
class PointNetworkTrainer {
 public:
  PointNetworkTrainer(PointNetwork network, const PointNetworkSchedule& schedule);

  // Runs the steps before `end_step`, which is at most schedule.step_count. Reports progress as
  // `stage`.
  void RunUntil(size_t end_step, const PointNetworkObjective& objective, const Execution& execution,
                std::string_view stage);

  const PointNetwork& network() const { return network_; }

 private:
  void ApplyGradient(const PointNetwork& gradient);

  PointNetwork network_;
  PointNetworkSchedule schedule_;
  size_t step_ = 0;
  PointNetwork first_moments_;
  PointNetwork second_moments_;
};

}  // namespace anyview
