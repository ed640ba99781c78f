#pragma once

#include <absl/status/status.h>
#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>

namespace anyview {

// A machine-readable error cause. The names are public API: see docs/api.md.
struct Reason {
  std::string_view name;
  absl::StatusCode code;
};

namespace reason {
inline constexpr Reason kEmptyCloud{"EMPTY_CLOUD", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kTooFewPoints{"TOO_FEW_POINTS", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kBadLayout{"BAD_LAYOUT", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kBadPose{"BAD_POSE", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kWrongScale{"WRONG_SCALE", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kLowPrecision{"LOW_PRECISION", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kMissingIntensity{"MISSING_INTENSITY", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kMissingPose{"MISSING_POSE", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kBadSearch{"BAD_SEARCH", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kBadSite{"BAD_SITE", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kBadTimestamp{"BAD_TIMESTAMP", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kBadCheckpoint{"BAD_CHECKPOINT", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kBadSessionId{"BAD_SESSION_ID", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kBadRequest{"BAD_REQUEST", absl::StatusCode::kInvalidArgument};
inline constexpr Reason kUnknownService{"UNKNOWN_SERVICE", absl::StatusCode::kNotFound};
inline constexpr Reason kUnknownModel{"UNKNOWN_MODEL", absl::StatusCode::kNotFound};
inline constexpr Reason kUnknownVersion{"UNKNOWN_VERSION", absl::StatusCode::kNotFound};
inline constexpr Reason kDamagedModel{"DAMAGED_MODEL", absl::StatusCode::kDataLoss};
inline constexpr Reason kSequenceGap{"SEQUENCE_GAP", absl::StatusCode::kFailedPrecondition};
inline constexpr Reason kSessionNotOpen{"SESSION_NOT_OPEN", absl::StatusCode::kFailedPrecondition};
inline constexpr Reason kCancelled{"CANCELLED", absl::StatusCode::kCancelled};
inline constexpr Reason kTooManySessions{"TOO_MANY_SESSIONS", absl::StatusCode::kResourceExhausted};
inline constexpr Reason kTooManyStreams{"TOO_MANY_STREAMS", absl::StatusCode::kResourceExhausted};
inline constexpr Reason kOutOfMemory{"OUT_OF_MEMORY", absl::StatusCode::kResourceExhausted};
inline constexpr Reason kIdle{"IDLE", absl::StatusCode::kUnavailable};
inline constexpr Reason kStopping{"STOPPING", absl::StatusCode::kUnavailable};
inline constexpr Reason kUnauthenticated{"UNAUTHENTICATED", absl::StatusCode::kUnauthenticated};
inline constexpr Reason kTooLarge{"TOO_LARGE", absl::StatusCode::kOutOfRange};
inline constexpr Reason kConnectionLost{"CONNECTION_LOST", absl::StatusCode::kUnavailable};
}  // namespace reason

// Returns a status with reason.code and `message`, and with reason.name as its payload.
absl::Status MakeStatus(const Reason& reason, const std::string& message);

// MakeStatus with a formatted message.
template <typename... Args>
absl::Status MakeError(const Reason& reason, fmt::format_string<Args...> format, Args&&... args) {
  return MakeStatus(reason, fmt::format(format, std::forward<Args>(args)...));
}

// An INVALID_ARGUMENT status without a reason, for errors that no caller branches on.
template <typename... Args>
absl::Status InvalidArgumentError(fmt::format_string<Args...> format, Args&&... args) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Args>(args)...));
}

// Returns the name of the status's reason, or an empty string if it has none.
std::string GetReason(const absl::Status& status);

inline bool HasReason(const absl::Status& status, const Reason& reason) {
  return GetReason(status) == reason.name;
}

std::string GetMessage(const absl::Status& status);

// Whether the same request may succeed later, or on another replica.
inline bool IsRetryable(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsResourceExhausted(status);
}

// Returns `status` with the message "{subject}: {message}". The code and reason are preserved.
absl::Status AnnotateStatus(std::string_view subject, const absl::Status& status);

}  // namespace anyview
