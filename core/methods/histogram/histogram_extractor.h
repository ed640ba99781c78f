#pragma once

#include <memory>

#include "core/methods/feature_extractor.h"
#include "core/methods/histogram/histogram_config.h"

namespace anyview {

// `config` must be valid.
std::unique_ptr<FeatureExtractor> CreateHistogramExtractor(const HistogramConfig& config);

}  // namespace anyview
