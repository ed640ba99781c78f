#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "core/cloud/point_cloud.h"

namespace anyview {

using Color = std::array<uint8_t, 3>;

struct WriteOptions {
  bool as_text = false;           // CSV is always text.
  std::span<const Color> colors;  // Empty, or one color for each point.
};

inline bool CanWriteCloud(std::string_view format) {
  return format == "ply" || format == "pcd" || format == "csv";
}

// PCL before 1.15 loads only float32 fields into its point types, so PCD is written as float32
// unless that would move a coordinate by more than this, which happens beyond 16 km.
inline constexpr double kMaxPcdRoundingErrorMeters = 0.0005;

// Whether EncodeCloud stores the coordinates of `cloud` as float64, or as text of that precision.
// PLY uses float32 only if it is exact.
bool UsesFloat64(const PointCloud& cloud, std::string_view format);

// Encodes the cloud's returns in world coordinates.
absl::StatusOr<std::string> EncodeCloud(const PointCloud& cloud, std::string_view format,
                                        const WriteOptions& options = {});

// Writes EncodeCloud's output in the format given by the extension of `path`.
absl::Status WriteCloud(const std::filesystem::path& path, const PointCloud& cloud,
                        const WriteOptions& options = {});

}  // namespace anyview
