#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "client/cli/track_inputs.h"
#include "client/cli/track_log.h"

namespace anyview::cli {

// Prints the results of `track`: its events as text, or its tracks and events as JSON.
class TrackConsole {
 public:
  explicit TrackConsole(bool json) : json_(json) {}

  // `time` is TrackLog::time. Warnings go to standard error.
  void PrintUpdate(const InputSweep& input, const TrackUpdate& update, double time);

  void PrintSummary(const TrackLog& log) const;
  // Prints to standard output, or to standard error if that holds JSON.
  void PrintText(std::string_view line) const;

 private:
  void PrintWarnings(const InputSweep& input, const TrackUpdate& update);

  bool json_;
  // The index of the last sweep with each lasting condition, by its message.
  std::map<std::string_view, size_t> last_warning_indices_;
};

}  // namespace anyview::cli
