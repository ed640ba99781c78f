#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <vector>

#include "anyview/v1/points.pb.h"
#include "core/cloud/vec3.h"

// The lossy encoding of points that points.proto specifies as CompactPoints.
namespace anyview {

// The working memory of DecodeCompactPoints for each point, in addition to its result.
inline constexpr size_t kCompactDecodingBytesPerPoint = 16;

// Moves each return by under 1 cm, and each no-return to (0, 0, 0). Returns false, and leaves
// `message` unchanged, if a return has a coordinate beyond 10 km.
[[nodiscard]] bool EncodeCompactPoints(std::span<const Vec3> points, v1::CompactPoints& message);

// Fails with BAD_LAYOUT if the fields' sizes are inconsistent, before it allocates any memory.
absl::StatusOr<std::vector<Vec3>> DecodeCompactPoints(const v1::CompactPoints& message);

}  // namespace anyview
