#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "client/cli/track_inputs.h"
#include "core/track/site.h"

namespace anyview::cli {

// A tracker in this process or on a server.
class TrackRunner {
 public:
  // Receives the result of each sweep in order, on the thread that calls Run.
  using Handler =
      std::function<void(const InputSweep& input, const absl::StatusOr<TrackUpdate>& update)>;

  // Loads the model, or checks that the server has it.
  static absl::StatusOr<std::unique_ptr<TrackRunner>> Create(const TrackArguments& arguments,
                                                             const Site& site);
  virtual ~TrackRunner() = default;

  // Tracks all sweeps of `inputs`. An error means that the run ended early. Call it once.
  virtual absl::Status Run(TrackInputs& inputs, const Handler& handler) = 0;

  virtual std::string GetModelName() const = 0;
  virtual std::vector<std::string> ListClassLabels() const = 0;
};

}  // namespace anyview::cli
