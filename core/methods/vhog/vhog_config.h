#pragma once

#include "core/methods/common/whole_shape_config.h"
#include "core/methods/vhog/vhog_features.h"

// The `vhog` method (Vilar, Krug and Thörnberg 2021): PCA-STD pose normalization, 3DVHOG features,
// PCA, and an SVM or a multilayer perceptron.
namespace anyview {

inline constexpr const char* kVhogMethodName = "vhog";

struct VhogConfig {
  WholeShapeConfig shape;
  VhogLayout layout;
};

}  // namespace anyview
