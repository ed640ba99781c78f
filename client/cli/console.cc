#include "client/cli/console.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <memory>
#include <mutex>
#include <utility>

#include "client/cli/hints.h"
#include "client/cli/process.h"
#include "core/base/errors.h"
#include "core/io/control_characters.h"

namespace anyview::cli {
namespace {

constexpr const char* kEraseLine = "\r\033[K";

struct ConsoleState {
  std::atomic<bool> has_failed = false;
  std::atomic<bool> has_print_failed = false;
  std::atomic<bool> continues_after_print_failure = false;
  std::mutex mutex;  // Guards both streams and is_progress_line_open.
  bool is_progress_line_open = false;
} console_state;

// Returns 0 or an errno value.
int WriteLine(std::FILE* stream, std::string_view text) {
  const std::string line = ReplaceControlCharacters(text) + '\n';
  const std::scoped_lock lock(console_state.mutex);
  if (std::exchange(console_state.is_progress_line_open, false)) std::fputs(kEraseLine, stderr);
  return std::fputs(line.c_str(), stream) >= 0 && std::fflush(stream) == 0 ? 0 : errno;
}

size_t CountPrintedCharacters(const std::string& text) {
  return std::ranges::count_if(ReplaceControlCharacters(text),
                               [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

void PrintLine(std::string_view line) {
  if (console_state.has_print_failed) return;
  const int error = WriteLine(stdout, line);
  if (error == 0 || console_state.has_print_failed.exchange(true)) return;
  ReportError(absl::ErrnoToStatus(error, "cannot write to standard output"));
  if (!console_state.continues_after_print_failure) ExitWithFailure();
}

void ContinueAfterPrintFailure() { console_state.continues_after_print_failure = true; }

std::vector<std::string> FormatTable(const Table& rows, size_t left_aligned_count) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], CountPrintedCharacters(row[i]));
  }
  std::vector<std::string> lines;
  lines.reserve(rows.size());
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - CountPrintedCharacters(row[i]), ' ');
      line += (i < left_aligned_count ? row[i] + padding : padding + row[i]) + "  ";
    }
    lines.push_back(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  return lines;
}

void PrintTable(const Table& rows, size_t left_aligned_count) {
  for (const std::string& line : FormatTable(rows, left_aligned_count)) PrintLine(line);
}

void PrintDiagnostic(std::string_view line) {
  if (WriteLine(stderr, line) != 0) console_state.has_failed = true;
}

void ReportError(const absl::Status& status) {
  console_state.has_failed = true;
  PrintDiagnostic("anyview: " + FormatError(status));
}

void ReportError(std::string_view subject, const absl::Status& status) {
  ReportError(AnnotateStatus(subject, status));
}

bool HasFailed() { return console_state.has_failed; }

Execution MakeExecutionWithProgress(int threads) {
  using std::chrono::steady_clock;
  // On a terminal one line is overwritten; in a log each update is a new line.
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  const auto interval = std::chrono::milliseconds(is_terminal ? 100 : 1000);
  auto next_update = std::make_shared<steady_clock::time_point>(steady_clock::now() + interval);
  return {threads, [=](std::string_view stage, size_t completed, size_t total) {
            const std::scoped_lock lock(console_state.mutex);
            if (steady_clock::now() < *next_update) return;
            *next_update = steady_clock::now() + interval;
            const std::string text =
                fmt::format("{} {}/{}", ReplaceControlCharacters(stage), completed, total);
            std::fputs((is_terminal ? kEraseLine + text : text + '\n').c_str(), stderr);
            console_state.is_progress_line_open = is_terminal;
          }};
}

}  // namespace anyview::cli
