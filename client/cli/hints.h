#pragma once

#include <absl/status/status.h>

#include <string>

namespace anyview::cli {

// Returns the message of `status`, followed in parentheses by the hint for its reason, if there is
// one. Hints name command-line flags, which the library and the server know nothing about.
std::string FormatError(const absl::Status& status);

}  // namespace anyview::cli
