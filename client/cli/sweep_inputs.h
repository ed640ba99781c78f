#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "client/cli/file_guard.h"
#include "core/io/sequence/sequence.h"

namespace anyview::cli {

// Calls ListSweeps, and adds the sweeps and their annotation files to the inputs of `guard`.
absl::StatusOr<std::vector<SweepEntry>> ListSweepInputs(std::span<const std::string> inputs,
                                                        const ReadOptions& options,
                                                        FileGuard& guard);

// Prints a notice of RecordingOptions::on_notice to standard error, with the options to change it.
void PrintPoseNotice(const std::string& notice);

// Calls OpenSweeps on `entries`, with the options in `arguments` and PrintPoseNotice.
absl::StatusOr<std::unique_ptr<SequenceReader>> OpenSweepEntries(std::vector<SweepEntry> entries,
                                                                 const FileArguments& arguments);

// Returns the next sweep that can be read, and passes the errors before it to ReportError.
std::optional<LabeledSweep> ReadNextOrReport(SequenceReader& reader);

// ListSweepInputs on arguments.files, followed by OpenSweepEntries.
absl::StatusOr<std::unique_ptr<SequenceReader>> OpenSweepInputs(const FileArguments& arguments,
                                                                FileGuard& guard);

}  // namespace anyview::cli
