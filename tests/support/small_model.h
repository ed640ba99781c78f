#pragma once

#include <vector>

#include "core/base/random.h"
#include "core/methods/upright/upright_method.h"
#include "core/recognize/model.h"

namespace anyview {

inline LinearMap MakeRandomMap(size_t input_size, size_t output_size, Random& random) {
  const auto sample_values = [&](size_t count) {
    std::vector<float> numbers(count);
    for (float& number : numbers) number = static_cast<float>(random.SampleUniform(0, 0.1));
    return numbers;
  };
  const std::vector<float> weights = sample_values(input_size * output_size);
  return {weights, sample_values(output_size)};
}

// Returns a valid model of a few kilobytes, with random weights.
inline Model SmallModel() {
  Random random(1);
  const UprightConfig config{.cell_cap = 64};
  KernelClassifier classifier{MakeRandomMap(UprightMethod(config).GetFeatureCount(), 1, random),
                              MakeRandomMap(1, 3, random),
                              MakeRandomMap(3, 2, random),
                              MakeRandomMap(3, 2, random),
                              {MakeRandomMap(1, 1, random), MakeRandomMap(1, 1, random)}};
  return {.method = std::make_shared<UprightMethod>(config, std::move(classifier)),
          .classes = {{"low", 1, {1, 1, 1}, 0.5}, {"tall", 1, {1, 1, 3}, 1}}};
}

}  // namespace anyview
