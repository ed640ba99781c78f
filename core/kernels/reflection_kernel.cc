#include "core/kernels/reflection_kernel.h"

#include "core/kernels/rational_quadratic.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/reflection_kernel.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace anyview::HWY_NAMESPACE {
namespace {

// A scalar loop that the compiler auto-vectorizes for each target.
void AccumulateSimilarities(const cube::ParityComponents& terms, float squared_norm,
                            ReflectionWeights weights, size_t count, float* HWY_RESTRICT sums) {
  for (size_t i = 0; i < count; ++i) {
    float squared_distances[cube::kParityCount];
#pragma GCC unroll 8
    for (size_t p = 0; p < cube::kParityCount; ++p) squared_distances[p] = terms[p][i];
    cube::ApplyWalshHadamardTransform(squared_distances);
    float sum = 0;
#pragma GCC unroll 8
    for (size_t reflection = 0; reflection < cube::kParityCount; ++reflection)
      sum += weights[reflection] *
             EvaluateRationalQuadraticKernel(squared_distances[reflection] + squared_norm);
    sums[i] += sum;
  }
}

}  // namespace

HWY_FLATTEN void AddReflectionSimilaritiesOnTarget(const cube::ParityComponents& terms,
                                                   float squared_norm,
                                                   const ReflectionWeights& weights,
                                                   std::span<float> sums) {
  AccumulateSimilarities(terms, squared_norm, weights, sums.size(), sums.data());
}

}  // namespace anyview::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyview {

HWY_EXPORT(AddReflectionSimilaritiesOnTarget);

void AddReflectionSimilarities(const cube::ParityComponents& terms, float squared_norm,
                               const ReflectionWeights& weights, std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(AddReflectionSimilaritiesOnTarget)(terms, squared_norm, weights, sums);
}

}  // namespace anyview
#endif
