#pragma once

#include <absl/status/statusor.h>

#include <CLI/CLI.hpp>
#include <string_view>

#include "core/detect/labeled_sweep.h"

namespace anyview::cli {

// Parses a positive distance in metres, which may be "inf".
absl::StatusOr<double> ParseMaxRange(std::string_view text);

// Adds --labelled-range, --labelled-azimuth and --labelled-region, for `train` and `evaluate`.
void AddLabeledRegionOptions(CLI::App& app, LabeledRegion& region);

}  // namespace anyview::cli
