#pragma once

#include <optional>
#include <string>

#include "client/cli/commands.h"
#include "core/recognize/find.h"

namespace anyview::cli {

struct SweepName {
  std::string file;
  std::optional<size_t> recording_index;  // If set, so is `timestamp`.
  std::optional<double> timestamp;
};

// Returns "FILE", or "FILE: sweep N" for a recording.
std::string FormatSweepName(const SweepName& name);

// Prints the objects of a sweep, as JSON lines or as a table.
void ReportFindings(const SweepName& name, const Findings& findings,
                    const FindArguments& arguments);

}  // namespace anyview::cli
