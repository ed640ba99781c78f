#pragma once

#include <absl/status/status.h>

#include <cstddef>

#include "core/ml/point_network.h"

namespace anyview {

// How the detector's probabilities and the classifier's verdict combine; see core/detect/fusion.h.
struct FusionWeights {
  // The class probabilities are proportional to detector^detector_exponent times
  // classifier^classifier_exponent.
  float detector_exponent = 1;
  float classifier_exponent = 0;
  // The log-odds that an object is real are linear in the detector's log-odds, the classifier's
  // familiarity, and the logarithm of the probability that both choose the same class.
  float objectness = 1;
  float familiarity = 0;
  float agreement = 0;
  float bias = 0;
  // Added to those log-odds in proportion to the probability of the classes under 2 m long.
  float small_class_bias = 0;
};

// The learned parameters of a Detector (core/detect/detector.h). Stored models depend on the sizes
// here and on the features in core/detect/region.h.
struct DetectorModel {
  static constexpr size_t kPointFeatureCount = 12;
  static constexpr size_t kGlobalFeatureCount = 12;
  // A network's outputs are these box parameters, the logit of clutter, and one logit per class.
  static constexpr size_t kBoxOutputCount = 8;

  PointNetwork proposal_network;    // Scores a cluster and estimates its box.
  PointNetwork refinement_network;  // Does so again from what is in and around that box.
  float max_length = 0;             // Longer clusters, in metres, are not proposed.
  FusionWeights fusion;
};

// Returns INVALID_ARGUMENT unless the networks have these inputs and outputs, and all is finite.
absl::Status Validate(const DetectorModel& detector, size_t class_count);

}  // namespace anyview
