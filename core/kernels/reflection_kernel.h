#pragma once

#include <array>
#include <span>

#include "core/kernels/cube_field.h"

namespace anyview {

using ReflectionWeights = std::array<float, cube::kParityCount>;

// Adds to sums[i] the weighted rational quadratic kernel values between landmark i and the 8
// reflections of a field. The squared distance to the unreflected field is `squared_norm` plus the
// sum of terms[p][i] over all parities p. The result is identical on every instruction set.
void AddReflectionSimilarities(const cube::ParityComponents& terms, float squared_norm,
                               const ReflectionWeights& weights, std::span<float> sums);

}  // namespace anyview
