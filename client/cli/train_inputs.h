#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "client/cli/commands.h"
#include "client/cli/file_guard.h"
#include "core/io/dataset/dataset.h"
#include "core/io/sequence/sequence.h"

namespace anyview::cli {

// The files that `train` learns from. None has been read yet.
struct TrainInputs {
  std::vector<DatasetEntry> examples;  // The training split, without the held-out fold.
  std::vector<SweepEntry> sweeps;      // The labelled ones.

  // Returns one entry for each distinct label of an example or a box. Its `path` says where the
  // label first occurs, for messages.
  std::vector<DatasetEntry> ListLabels() const;
};

// Lists the sequences, class directories and manifests of arguments.inputs, and adds all their
// files to the inputs of `guard`.
absl::StatusOr<TrainInputs> ListTrainInputs(const TrainArguments& arguments, FileGuard& guard);

}  // namespace anyview::cli
