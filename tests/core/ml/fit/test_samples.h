#pragma once

#include <vector>

#include "core/base/random.h"
#include "core/ml/fit/sample.h"

namespace anyview {

// Gaussian noise with a standard deviation of 0.1, plus 1 in the feature at index `label`.
inline std::vector<float> SampleClusterPoint(size_t label, size_t feature_count, Random& random) {
  std::vector<float> features(feature_count);
  for (float& value : features) value = static_cast<float>(random.SampleNormal(0.1));
  features[label] += 1;
  return features;
}

// Sample i has the label i % class_count.
inline std::vector<Sample> SampleClusters(size_t sample_count, size_t class_count,
                                          size_t feature_count, Random& random) {
  std::vector<Sample> samples(sample_count);
  for (size_t i = 0; i < sample_count; ++i)
    samples[i] = {SampleClusterPoint(i % class_count, feature_count, random), i % class_count};
  return samples;
}

inline std::vector<const Sample*> GetPointers(const std::vector<Sample>& samples) {
  std::vector<const Sample*> pointers(samples.size());
  for (size_t i = 0; i < samples.size(); ++i) pointers[i] = &samples[i];
  return pointers;
}

}  // namespace anyview
