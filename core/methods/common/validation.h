#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string_view>

#include "core/kernels/linear_map.h"

// Checks of configurations and classifiers that several methods share.
namespace anyview {

absl::Status ValidateCellCap(size_t cell_cap);

// For the edge length of a lattice cell or a voxel. `name` appears in the error message.
absl::Status ValidateEdgeLength(std::string_view name, double metres);

// Whether `maps`, applied in order, take `input_size` values to `output_size` values.
bool HasCompatibleShapes(size_t input_size, std::initializer_list<const LinearMap*> maps,
                         size_t output_size);

bool AreAllFinite(std::span<const float> values);

}  // namespace anyview
