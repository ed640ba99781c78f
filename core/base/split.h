#pragma once

#include <cstdint>

namespace anyview {

// The partition of a data set that an example belongs to.
enum class Split : uint8_t { kTrain, kValidation, kTest };

}  // namespace anyview
