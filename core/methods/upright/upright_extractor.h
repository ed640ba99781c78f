#pragma once

#include <memory>

#include "core/methods/feature_extractor.h"
#include "core/methods/upright/upright_config.h"

namespace anyview {

// `config` must be valid.
std::unique_ptr<FeatureExtractor> CreateUprightExtractor(const UprightConfig& config);

}  // namespace anyview
