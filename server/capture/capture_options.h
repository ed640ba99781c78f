#pragma once

#include <cstddef>
#include <filesystem>

namespace anyview {

// The --capture flags. See docs/capture.md.
struct CaptureOptions {
  std::filesystem::path directory;  // Empty disables capturing.
  size_t max_objects = 5000;
  size_t max_mib = 256;
  double interval_seconds = 60;  // The sustained rate of each group is one object per interval.
  double confidence = 0.8;       // A known object with a lower score is doubtful.
};

}  // namespace anyview
