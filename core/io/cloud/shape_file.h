#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/cloud/mesh.h"
#include "core/io/cloud/read_options.h"

// Point and mesh files: see docs/files.md.
namespace anyview {

// A shape in the file's coordinate system, with the metadata that the file declares.
struct ShapeFile {
  Shape shape;
  std::string format;
  std::optional<Vec3> units;  // Metres per unit on each axis.
  std::optional<UpAxis> up;
};

// Whether the extension is that of a point or mesh format, including unsupported ones like E57.
bool HasShapeExtension(const std::filesystem::path& path);

// Accepts untrusted `bytes`, which may be gzip-compressed. `path` is used to detect the format and
// to locate glTF buffers.
absl::StatusOr<ShapeFile> ParseShapeFile(std::string_view bytes, const std::filesystem::path& path,
                                         const ReadOptions& options);

// A `path` of "-" reads standard input. Error messages do not include the path.
absl::StatusOr<ShapeFile> ReadShapeFile(const std::filesystem::path& path,
                                        const ReadOptions& options);

// Converts to metres with z up and sets the sensor pose. `options` overrides the file's metadata.
Shape ApplyReadOptions(ShapeFile file, const ReadOptions& options);

// ReadShapeFile followed by ApplyReadOptions.
absl::StatusOr<Shape> ReadShape(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace anyview
