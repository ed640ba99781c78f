#pragma once

#include <absl/status/status.h>

#include <string>

#include "client/cli/commands.h"

namespace anyview::cli {

// Prints the topics of the recording at `path`, and the statistics of its sweeps. Errors that
// leave a result to print are passed to ReportError instead of returned.
absl::Status InspectRecording(const std::string& path, const FileArguments& arguments);

}  // namespace anyview::cli
