#include "core/detect/box.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/kernels/auto_vectorize.h"

namespace anyview {
namespace {

constexpr size_t kMaxHeadingSamples = 48;
// Points farther than this from every side are treated as interior, and all cost the same.
constexpr float kMaxSideDistance = 0.4F;
// Headings are multiples of this many degrees. The coarse search tries every kCoarseStep-th.
constexpr double kHeadingStepDegrees = 1.25;
constexpr int kCoarseStep = 8;
constexpr int kCoarseHeadingCount = 9;

// One value for each heading of a HeadingBatch.
constexpr int kHeadingBatchSize = 2 * kCoarseStep;
using HeadingValues = std::array<float, kHeadingBatchSize>;

// The headings first, first + stride, and so on, in steps.
struct HeadingBatch {
  HeadingBatch(int first, int stride) {
    for (int i = 0; i < kHeadingBatchSize; ++i) {
      const double heading = Radians((first + i * stride) * kHeadingStepDegrees);
      cosines[i] = static_cast<float>(std::cos(heading));
      sines[i] = static_cast<float>(std::sin(heading));
    }
  }

  HeadingValues cosines{};
  HeadingValues sines{};
};

struct HeadingSample {
  float x;
  float y;
};

// For each heading, the sum of the samples' distances to the sides of their bounding rectangle. One
// of the samples is at the origin.
HeadingValues SumSideDistances(std::span<const HeadingSample> samples, const HeadingBatch& batch) {
  return RunVectorized([&] {
    HeadingValues min_x{};
    HeadingValues max_x{};
    HeadingValues min_y{};
    HeadingValues max_y{};
    HeadingValues sums{};
    const auto for_each_rotated_sample = [&](auto visit) {
      for (const auto [x, y] : samples) {
#pragma GCC unroll 1  // Unrolling would precede and prevent vectorization.
        for (int i = 0; i < kHeadingBatchSize; ++i) {
          visit(i, batch.cosines[i] * x + batch.sines[i] * y,
                batch.cosines[i] * y - batch.sines[i] * x);
        }
      }
    };
    for_each_rotated_sample([&](int i, float x, float y) {
      min_x[i] = std::min(min_x[i], x);
      max_x[i] = std::max(max_x[i], x);
      min_y[i] = std::min(min_y[i], y);
      max_y[i] = std::max(max_y[i], y);
    });
    for_each_rotated_sample([&](int i, float x, float y) {
      const float x_distance = std::min(x - min_x[i], max_x[i] - x);
      const float y_distance = std::min(y - min_y[i], max_y[i] - y);
      sums[i] += std::min(std::min(x_distance, y_distance), kMaxSideDistance);
    });
    return sums;
  });
}

}  // namespace

double FitHeading(std::span<const Vec3> points) {
  static const HeadingBatch coarse_batch(0, kCoarseStep);
  static const std::vector<HeadingBatch> fine_batches = [] {
    std::vector<HeadingBatch> batches;
    batches.reserve(kCoarseHeadingCount);
    for (int i = 0; i < kCoarseHeadingCount; ++i) batches.emplace_back((i - 1) * kCoarseStep, 1);
    return batches;
  }();
  std::array<HeadingSample, kMaxHeadingSamples> storage{};
  const std::span samples = std::span(storage).first(std::min(points.size(), kMaxHeadingSamples));
  for (size_t i = 0; i < samples.size(); ++i) {
    const Vec3 p = points[i * points.size() / samples.size()] - points[0];
    samples[i] = {static_cast<float>(p.x), static_cast<float>(p.y)};
  }
  HeadingValues costs = SumSideDistances(samples, coarse_batch);
  const auto coarse = static_cast<int>(
      std::min_element(costs.begin(), costs.begin() + kCoarseHeadingCount) - costs.begin());
  costs = SumSideDistances(samples, fine_batches[coarse]);
  int best = kCoarseStep;
  for (int step = kCoarseStep / 2; step > 0; step /= 2) {
    for (const int candidate : {best - step, best + step}) {
      if (costs[candidate] < costs[best]) best = candidate;
    }
  }
  return Radians(((coarse - 1) * kCoarseStep + best) * kHeadingStepDegrees);
}

Box FitBox(std::span<const Vec3> points, double heading) {
  const YawRotation rotation(heading);
  Bounds bounds;
  for (const Vec3& p : points) bounds.Include(rotation.ApplyInverse(p));
  return NormalizeBox({rotation(bounds.centre()), bounds.size(), heading});
}

}  // namespace anyview
