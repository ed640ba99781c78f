#pragma once

#include <absl/status/statusor.h>

#include "anyview/v1/models.pb.h"
#include "anyview/v1/points.pb.h"
#include "anyview/v1/verdict.pb.h"
#include "core/cloud/point_cloud.h"
#include "core/recognize/verdict.h"

// Conversions between API messages and library types, for both the server and the client.
namespace anyview {

struct Model;

inline constexpr int kMaxObjectsPerCall = 1 << 16;
// Clients split larger inputs. At 28 bytes per point, under half of the default message limit.
inline constexpr size_t kMaxPointsPerCall = 1 << 20;

enum class PointEncoding : uint8_t {
  kExact,    // A cloud that is not single_precision is encoded as a raw buffer of doubles.
  kCompact,  // Within 1 cm. A cloud with a coordinate beyond 10 km is encoded exactly.
};

void ToMessage(const PointCloud& cloud, v1::Points& message, bool with_intensity = true,
               PointEncoding encoding = PointEncoding::kExact);
absl::StatusOr<PointCloud> FromMessage(const v1::Points& message);
// Returns the size of FromMessage(message) without decoding. The result is unspecified, but at most
// four times the message's size in bytes, if the layout is invalid.
size_t GetPointCount(const v1::Points& message);

void ToMessage(const Verdict& verdict, v1::Verdict& message);
absl::StatusOr<Verdict> FromMessage(const v1::Verdict& message);

void ToMessage(const absl::Status& status, v1::Error& message);
absl::Status FromMessage(const v1::Error& message);

void ToMessage(const Model& model, v1::ModelInfo& message);

}  // namespace anyview
