#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/cloud/box.h"
#include "core/cloud/point_cloud.h"
#include "core/recognize/verdict.h"

namespace anyview {

// The parent of the groups of unknown objects.
inline constexpr std::string_view kUnknownDirectoryName = "unknown";

struct CapturedObject {
  absl::Time time;
  std::string_view method;  // The name of the RPC, as a string literal.
  std::string client;       // The name of the token.
  Verdict verdict;
  PointCloud points;  // In world coordinates.

  std::string session_id;                // Of Recognize.
  std::optional<Box> estimated_box;      // Of FindObjects and Track.
  std::optional<float> detection_score;  // Of FindObjects and Track.
  std::optional<uint64_t> track_id;      // Of Track.
};

// Returns the relative directory of an object: LABEL, or unknown/REASON. The label comes from the
// model, and is made a single visible path component.
std::string GetCaptureGroup(const Verdict& verdict, bool is_track);

// Returns one line of JSON with everything but the points. Keys are those of `anyview find --json`.
std::string FormatCaptureJson(const CapturedObject& object);

}  // namespace anyview
