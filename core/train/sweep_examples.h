#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/base/parallel.h"
#include "core/detect/labeled_sweep.h"
#include "core/train/example.h"

namespace anyview {

inline constexpr size_t kMinExamplePointCount = 15;

// Random access to labelled sweeps that need not fit in memory.
struct SweepSet {
  size_t count = 0;
  std::function<absl::StatusOr<LabeledSweep>(size_t index)> load;  // Thread-safe.
};

// What the boxes of one label contain.
struct LabelSummary {
  std::string first_source;  // LabeledBox::source of its first box.
  size_t box_count = 0;
  double max_length = 0;          // Of the boxes that contain an example.
  std::vector<Example> examples;  // A bounded sample, without the ground.
};

// Reads every sweep once, and cuts out the boxes in `region` that contain kMinExamplePointCount
// points. Fails if a sweep cannot be read or leveled, or if a box is far outside its sweep.
absl::StatusOr<std::map<std::string, LabelSummary>> SummarizeSweeps(const SweepSet& sweeps,
                                                                    const LabeledRegion& region,
                                                                    uint64_t seed,
                                                                    const Execution& execution);

}  // namespace anyview
