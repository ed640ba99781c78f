#pragma once

#include "core/anyview.h"
#include "tests/support/traffic.h"

// The site and the sweeps that the checkpoint fuzzer and its seeds share.
namespace anyview {

inline constexpr int kFuzzedSweepCount = 13;

inline absl::StatusOr<Tracker> CreateFuzzedTracker(std::string_view checkpoint) {
  static const auto model = LoadBuiltInModel().value();
  return Tracker::Create(model,
                         {.lines = {{"line", {3.1, -5}, {3.1, 5}}},
                          .zones = {{"zone", {{0, 0}, {9, 0}, {9, 9}, {0, 9}}}}},
                         checkpoint);
}

inline Sweep MakeFuzzedSweep(int step) {
  return {step / 10.0, {MakeCrowdCloud({{2 + 0.1 * step, 3}}, 4)}};
}

}  // namespace anyview
