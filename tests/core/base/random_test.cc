#include "core/base/random.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace anyview {
namespace {

// Checks both moments of 20,000 samples, within about 5 standard errors.
template <typename Sampler>
void ExpectMoments(Sampler sample, double expected_mean, double expected_variance) {
  constexpr int kSampleCount = 20000;
  double sum = 0;
  double squared_deviations = 0;
  for (int i = 0; i < kSampleCount; ++i) {
    const auto value = static_cast<double>(sample());
    sum += value;
    squared_deviations += (value - expected_mean) * (value - expected_mean);
  }
  EXPECT_NEAR(sum / kSampleCount, expected_mean, 5 * std::sqrt(expected_variance / kSampleCount));
  EXPECT_NEAR(squared_deviations / kSampleCount, expected_variance, 0.06 * expected_variance);
}

TEST(RandomTest, MatchesSplitMix64ReferenceSequence) {
  Random random(0);
  EXPECT_EQ(random(), 0xe220a8397b1dcdaf);
  EXPECT_EQ(random(), 0x6e789e6aa1b965f4);
}

TEST(RandomTest, SeedAndStreamDetermineSequence) {
  EXPECT_EQ(Random(1, 2)(), Random(1, 2)());
  EXPECT_NE(Random(1, 2)(), Random(1, 3)());
  EXPECT_NE(Random(1, 2)(), Random(2, 1)());
}

TEST(RandomTest, DistributionsHaveExpectedMoments) {
  Random random(1);
  ExpectMoments([&] { return random.SampleUniform(-2, 4); }, 1, 3);
  ExpectMoments([&] { return random.SampleBernoulli(0.3); }, 0.3, 0.21);
  ExpectMoments([&] { return random.SampleIndex(5); }, 2, 2);
  ExpectMoments([&] { return random.SampleNormal(3); }, 0, 9);
  ExpectMoments([&] { return random.SamplePoisson(4); }, 4, 4);
  EXPECT_EQ(random.SamplePoisson(0), 0);
}

TEST(RandomTest, PermutationContainsEachIndexOnce) {
  std::vector<size_t> identity(50);
  std::iota(identity.begin(), identity.end(), 0);
  const std::vector<size_t> permutation = Random(1).SamplePermutation(identity.size());
  EXPECT_TRUE(std::ranges::is_permutation(permutation, identity));
  EXPECT_NE(permutation, identity);
}

}  // namespace
}  // namespace anyview
