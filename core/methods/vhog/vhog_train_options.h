#pragma once

#include "core/methods/vhog/vhog_config.h"
#include "core/ml/fit/reduced_fit.h"

namespace anyview {

struct VhogTrainOptions {
  // A cell_size of 0 selects grid_size / 5, and an azimuth_bins of 0 selects 2 * polar_bins.
  VhogLayout layout{.cell_size = 0, .azimuth_bins = 0};
  ReducedOptions reduction;

  bool operator==(const VhogTrainOptions&) const = default;
};

}  // namespace anyview
