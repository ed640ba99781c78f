#include "core/ml/fit/point_network_fit.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

namespace anyview {
namespace {

constexpr PointNetworkShape kSmallShape{2, 1, {16, 16, 32, 16, 16}, 1};

void AppendUniformSet(size_t point_count, double radius, Random& random, PointSetBatch& batch) {
  for (size_t i = 0; i < 2 * point_count; ++i)
    batch.point_features.push_back(static_cast<float>(random.SampleUniform(-radius, radius)));
  batch.global_features.push_back(static_cast<float>(random.SampleUniform(-1, 1)));
  batch.point_counts.push_back(point_count);
}

TEST(PointNetworkFitTest, GradientMatchesFiniteDifferences) {
  Random random(1);
  PointNetwork network = InitializePointNetwork(kSmallShape, random);
  for (DenseLayer& layer : network.layers) {
    for (float& weight : layer.weights) weight += static_cast<float>(random.SampleNormal(0.2));
  }
  PointSetBatch batch;
  for (const size_t point_count : {1, 5, 9}) AppendUniformSet(point_count, 1, random, batch);
  PointNetworkActivations activations{.keep_point_layers = true};
  // The loss is the sum of the outputs.
  const auto compute_loss = [&] {
    const std::span<const float> outputs = RunPointNetwork(network, batch, activations);
    return std::accumulate(outputs.begin(), outputs.end(), 0.0);
  };
  compute_loss();
  PointNetwork gradient;
  PointNetworkBackpropagator(network).ComputeGradient(
      batch, activations, std::vector<float>(3 * network.output_size(), 1), gradient);

  for (size_t l = 0; l < network.layers.size(); ++l) {
    for (const auto part : {&DenseLayer::weights, &DenseLayer::bias}) {
      double error = 0;
      double magnitude = 0;
      for (size_t i = 0; i < (network.layers[l].*part).size(); ++i) {
        constexpr float kStep = 5e-4F;
        float& parameter = (network.layers[l].*part)[i];
        const float original = std::exchange(parameter, parameter + kStep);
        const double upper = compute_loss();
        parameter = original - kStep;
        const double expected = (upper - compute_loss()) / (2 * kStep);
        parameter = original;
        error += std::abs(expected - (gradient.layers[l].*part)[i]);
        magnitude += std::abs(expected);
      }
      EXPECT_LT(error, 0.03 * magnitude) << "layer " << l;
    }
  }
}

TEST(PointNetworkFitTest, LearnsTheRadiusOfASetWithAnyThreadCount) {
  const PointNetworkObjective objective{
      [](Random& random, PointSetBatch& batch) {
        const size_t radius = 1 + random.SampleIndex(3);
        AppendUniformSet(20, static_cast<double>(radius), random, batch);
        return radius;
      },
      [](size_t radius, std::span<const float> outputs, std::span<float> gradient) {
        gradient[0] = outputs[0] - static_cast<float>(radius);
      }};
  std::vector<PointNetwork> networks;
  for (const int threads : {1, 3}) {
    Random random(1);
    PointNetworkTrainer trainer(InitializePointNetwork(kSmallShape, random),
                                {.step_count = 400, .learning_rate = 0.01});
    trainer.RunUntil(400, objective, {threads}, "");
    networks.push_back(trainer.network());
  }
  EXPECT_EQ(networks[0].layers[0].weights, networks[1].layers[0].weights);
  Random random(2);
  for (const double radius : {1.0, 3.0}) {
    PointSetBatch batch;
    AppendUniformSet(20, radius, random, batch);
    PointNetworkActivations activations;
    EXPECT_NEAR(RunPointNetwork(networks[0], batch, activations)[0], radius, 0.4);
  }
}

}  // namespace
}  // namespace anyview
