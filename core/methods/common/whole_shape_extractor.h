#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "core/methods/feature_extractor.h"

namespace anyview {

// Computes features from the points of a UnitShape (pose_normalization.h), in random order.
using UnitShapeFeatureFunction = std::function<std::vector<float>(std::vector<Vec3> points)>;

// The extractor retains up to `point_cap` distinct points and recomputes the features on each call,
// because one new point can change the shape's frame.
std::unique_ptr<FeatureExtractor> CreateWholeShapeExtractor(
    size_t point_cap, UnitShapeFeatureFunction compute_features);

}  // namespace anyview
