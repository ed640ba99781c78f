#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "core/base/sort.h"

namespace anyview {

// Calls `check` once for each compiled Highway target that this CPU supports.
template <typename Check>
void ForEachTarget(Check check) {
  // On Arm, Highway's sorter sizes its buffer for the target in effect when a thread first sorts.
  Sort(std::span<float>());
  const int64_t supported_targets = hwy::SupportedTargets();
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    // Higher bits are older targets, which kernels that are not compiled for `target` fall back to.
    hwy::SetSupportedTargetsForTest(supported_targets & ~(target - 1));
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace anyview
