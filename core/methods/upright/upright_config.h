#pragma once

#include <cstddef>
#include <optional>

// The `upright` method classifies objects that stand on the ground. Its features are invariant to
// translation and yaw; docs/methods.md lists them.
namespace anyview {

inline constexpr const char* kUprightMethodName = "upright";

struct UprightConfig {
  double lattice_step = 0.025;  // In metres. Every length in the features scales with it.
  size_t cell_cap = 1024;
  // The intensity that is normalized to 1. If unset, intensity is ignored.
  std::optional<float> full_intensity;
};

struct UprightTrainOptions {
  bool use_intensity = false;
  size_t view_count = 16000;  // The approximate number of training views, over all classes.
};

}  // namespace anyview
