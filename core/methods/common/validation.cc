#include "core/methods/common/validation.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"

namespace anyview {

absl::Status ValidateCellCap(size_t cell_cap) {
  if (cell_cap >= 32 && cell_cap <= 16384) return absl::OkStatus();
  return InvalidArgumentError("the cell cap must be from 32 to 16384, got {}", cell_cap);
}

absl::Status ValidateEdgeLength(std::string_view name, double metres) {
  if (metres >= 1e-3 && metres <= 10) return absl::OkStatus();
  return InvalidArgumentError("{} must be from 0.001 to 10 m, got {}", name, metres);
}

bool HasCompatibleShapes(size_t input_size, std::initializer_list<const LinearMap*> maps,
                         size_t output_size) {
  for (const LinearMap* map : maps) {
    if (map->input_size() != input_size || map->output_size() == 0) return false;
    input_size = map->output_size();
  }
  return input_size == output_size;
}

bool AreAllFinite(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

}  // namespace anyview
