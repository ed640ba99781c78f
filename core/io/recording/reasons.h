#pragma once

#include "core/base/errors.h"

// Errors of the recording reader. They do not occur in the API.
namespace anyview::reason {

// Resolved by RecordingOptions::topic.
inline constexpr Reason kAmbiguousTopic{"AMBIGUOUS_TOPIC", absl::StatusCode::kInvalidArgument};
// Resolved by RecordingOptions::frame, odometry_topic or ignore_poses.
inline constexpr Reason kMissingTransform{"MISSING_TRANSFORM", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kTruncatedRecording{"TRUNCATED_RECORDING", absl::StatusCode::kDataLoss};

}  // namespace anyview::reason
