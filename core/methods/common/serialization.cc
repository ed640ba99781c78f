#include "core/methods/common/serialization.h"

#include <span>
#include <vector>

#include "core/methods/common/validation.h"

namespace anyview {

void SerializeLinearMap(const LinearMap& map, v1::StoredLinearMap& stored) {
  const std::vector<float> weights = map.weights();
  stored.mutable_weights()->Add(weights.begin(), weights.end());
  stored.mutable_bias()->Add(map.bias().begin(), map.bias().end());
}

LinearMap DeserializeLinearMap(const v1::StoredLinearMap& stored) {
  const std::span weights(stored.weights().data(), static_cast<size_t>(stored.weights_size()));
  const std::span bias(stored.bias().data(), static_cast<size_t>(stored.bias_size()));
  if (bias.empty() || weights.size() % bias.size() != 0 || !AreAllFinite(weights) ||
      !AreAllFinite(bias)) {
    return {};
  }
  return {weights, bias};
}

void SerializeWholeShapeConfig(const WholeShapeConfig& config, v1::StoredWholeShape& stored) {
  stored.set_point_cap(config.point_cap);
  stored.set_aligned(config.aligned);
}

WholeShapeConfig DeserializeWholeShapeConfig(const v1::StoredWholeShape& stored) {
  return {stored.point_cap(), stored.aligned()};
}

}  // namespace anyview
