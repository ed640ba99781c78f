#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <span>
#include <string>
#include <vector>

#include "client/cli/commands.h"

namespace anyview::cli {

// Statistics of the requests that were scheduled after the warm-up.
struct LoadResult {
  double seconds = 0;  // From the end of the warm-up to the last reply.
  // In seconds, from each request's scheduled time and not its send time, which avoids coordinated
  // omission.
  std::vector<float> latencies;
  uint64_t points = 0;
  uint64_t bytes = 0;
  uint64_t objects = 0;  // Final verdicts, or tracks summed over sweeps.
  uint64_t sweeps = 0;   // That got an update.
  uint64_t unanswered = 0;
  std::map<std::string, uint64_t> errors;  // By reason.
};

// Sends the objects cyclically, or with arguments.track the sweeps forwards and backwards in turn.
// One thread drives all gateways.
absl::StatusOr<LoadResult> DriveLoad(const LoadArguments& arguments,
                                     std::span<const PointCloud> clouds);

}  // namespace anyview::cli
