#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string_view>

#include "core/recognize/model.h"

namespace anyview {

inline constexpr std::string_view kBuiltInModelName = "road";

// Returns the model of road users that is compiled into the library. The first call decodes it, and
// all calls share the result. Thread-safe.
absl::StatusOr<std::shared_ptr<const Model>> LoadBuiltInModel();

}  // namespace anyview
