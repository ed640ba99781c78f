#pragma once

#include <absl/status/status.h>

#include "client/cli/commands.h"

namespace anyview::cli {

// Runs `evaluate` on sequences, or RunEvaluate on a data set of objects, depending on the inputs.
absl::Status DispatchEvaluate(const EvaluateArguments& arguments);

}  // namespace anyview::cli
