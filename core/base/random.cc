#include "core/base/random.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <random>

namespace anyview {

double Random::SampleNormal(double standard_deviation) {
  return standard_deviation * std::normal_distribution<double>()(*this);
}

size_t Random::SamplePoisson(double mean) {
  // The distribution calls lgamma, which writes the global variable signgam.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  return mean > 0 ? std::poisson_distribution<size_t>(mean)(*this) : 0;
}

std::vector<size_t> Random::SamplePermutation(size_t count) {
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), *this);
  return order;
}

}  // namespace anyview
