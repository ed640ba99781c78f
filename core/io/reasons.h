#pragma once

#include "core/base/errors.h"

// Errors of the file readers that a field of ReadOptions resolves. They do not occur in the API.
namespace anyview::reason {

// Resolved by ReadOptions::columns.
inline constexpr Reason kUnknownColumns{"UNKNOWN_COLUMNS", absl::StatusCode::kInvalidArgument};
// Resolved by ReadOptions::decimal_mark.
inline constexpr Reason kUnknownDecimalMark{"UNKNOWN_DECIMAL_MARK",
                                            absl::StatusCode::kInvalidArgument};
// Resolved by ReadOptions::decimal_mark or ReadOptions::columns.
inline constexpr Reason kBadNumber{"BAD_NUMBER", absl::StatusCode::kInvalidArgument};
// Resolved by ReadOptions::stride.
inline constexpr Reason kUnknownStride{"UNKNOWN_STRIDE", absl::StatusCode::kInvalidArgument};
// Resolved by ReadOptions::unit.
inline constexpr Reason kUnknownUnit{"UNKNOWN_UNIT", absl::StatusCode::kInvalidArgument};
// Resolved by ReadOptions::encoding.
inline constexpr Reason kBadEncoding{"BAD_ENCODING", absl::StatusCode::kInvalidArgument};
// Resolved by ReadOptions::format or ReadOptions::encoding.
inline constexpr Reason kUnknownFormat{"UNKNOWN_FORMAT", absl::StatusCode::kInvalidArgument};
// A model file was given where points are expected.
inline constexpr Reason kUnexpectedModelFile{"UNEXPECTED_MODEL_FILE",
                                             absl::StatusCode::kInvalidArgument};

}  // namespace anyview::reason
