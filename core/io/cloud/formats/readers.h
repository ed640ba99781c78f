#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string_view>

#include "core/io/cloud/shape_file.h"
#include "core/io/reasons.h"

// One reader for each format. Each accepts untrusted bytes, and checks the counts in a header
// against the file size before allocating memory for them.
namespace anyview {

struct ReaderInput {
  std::string_view bytes;  // Empty only if the file consists of a byte-order mark.
  const std::filesystem::path& path;
  const ReadOptions& options;
};

absl::StatusOr<ShapeFile> ReadBin(const ReaderInput& input);
absl::StatusOr<ShapeFile> ReadDelimited(const ReaderInput& input);
absl::StatusOr<ShapeFile> ReadGltf(const ReaderInput& input);
absl::StatusOr<ShapeFile> ReadLas(const ReaderInput& input);
absl::StatusOr<ShapeFile> ReadNpy(const ReaderInput& input);
absl::StatusOr<ShapeFile> ReadObj(const ReaderInput& input);
absl::StatusOr<ShapeFile> ReadOff(const ReaderInput& input);
absl::StatusOr<ShapeFile> ReadPcd(const ReaderInput& input);
absl::StatusOr<ShapeFile> ReadPly(const ReaderInput& input);
absl::StatusOr<ShapeFile> ReadPts(const ReaderInput& input);
absl::StatusOr<ShapeFile> ReadStl(const ReaderInput& input);

inline absl::Status TruncatedFileError(std::string_view item_name, uint64_t expected_count,
                                       uint64_t actual_count) {
  return InvalidArgumentError("the file is truncated: expected {} {}, found {}", expected_count,
                              item_name, actual_count);
}

inline absl::StatusOr<ShapeFile> MakeShapeFile(absl::StatusOr<PointCloud> cloud) {
  if (!cloud.ok()) return cloud.status();
  return ShapeFile{.shape = {.cloud = *std::move(cloud)}};
}

}  // namespace anyview
