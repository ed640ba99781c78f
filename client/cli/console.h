#pragma once

#include <absl/status/status.h>

#include <string>
#include <string_view>
#include <vector>

#include "core/base/parallel.h"

// Results go to standard output; progress, warnings and errors go to standard error. Control
// characters are replaced by '?'. All functions are thread-safe.
namespace anyview::cli {

using Table = std::vector<std::vector<std::string>>;

// Writes one line to standard output. If that fails, reports the error and exits with status 1.
void PrintLine(std::string_view line);

// Makes PrintLine return after a failure, so that the command still writes its output files.
void ContinueAfterPrintFailure();

// Returns the lines of aligned columns: the first `left_aligned_count` to the left, the others to
// the right.
std::vector<std::string> FormatTable(const Table& rows, size_t left_aligned_count);

// Prints the result of FormatTable.
void PrintTable(const Table& rows, size_t left_aligned_count = 1);

// Writes one line to standard error.
void PrintDiagnostic(std::string_view line);

// Prints the error and its hint, and makes HasFailed() true.
void ReportError(const absl::Status& status);
void ReportError(std::string_view subject, const absl::Status& status);

// Whether an error was reported, in which case the exit status must be nonzero.
bool HasFailed();

// Returns an Execution that prints rate-limited progress to standard error.
Execution MakeExecutionWithProgress(int threads);

}  // namespace anyview::cli
