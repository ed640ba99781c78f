#include "core/io/cloud/cloud_writer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "core/base/errors.h"
#include "core/io/files.h"

namespace anyview {
namespace {

static_assert(std::endian::native == std::endian::little,
              "binary records are written in native byte order");

struct OutputSchema {
  bool is_float32;
  bool intensity;
  bool colors;
  bool text;
};

std::string FormatPlyHeader(size_t count, const OutputSchema& schema) {
  return fmt::format(
      "ply\nformat {0} 1.0\nelement vertex {1}\nproperty {2} x\nproperty {2} y\nproperty {2} "
      "z\n{3}{4}end_header\n",
      schema.text ? "ascii" : "binary_little_endian", count, schema.is_float32 ? "float" : "double",
      schema.intensity ? "property float intensity\n" : "",
      schema.colors ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "");
}

std::string FormatPcdHeader(size_t count, const OutputSchema& schema) {
  const auto join_optional_fields = [&](const char* intensity_entry, const char* color_entry) {
    return std::string(schema.intensity ? intensity_entry : "") +
           (schema.colors ? color_entry : "");
  };
  return fmt::format(
      "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\nFIELDS x y z{0}\nSIZE {1} {1} "
      "{1}{2}\nTYPE F F F{3}\n"
      "COUNT 1 1 1{4}\nWIDTH {5}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {5}\nDATA {6}\n",
      join_optional_fields(" intensity", " rgb"), schema.is_float32 ? 4 : 8,
      join_optional_fields(" 4", " 4"), join_optional_fields(" F", " U"),
      join_optional_fields(" 1", " 1"), count, schema.text ? "ascii" : "binary");
}

template <typename T>
void AppendValue(T value, bool text, char separator, std::string& bytes) {
  if (!text) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
    return;
  }
  std::array<char, 32> digits;
  bytes.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  bytes += separator;
}

}  // namespace

bool UsesFloat64(const PointCloud& cloud, std::string_view format) {
  // CSV has no types, so its digits must parse to the same float64.
  if (format == "csv") return true;
  const double tolerance = format == "pcd" ? kMaxPcdRoundingErrorMeters : 0;
  bool exceeds_tolerance = false;
  ForEachReturn(cloud, [&](size_t, const Vec3& p) {
    for (const double value : {p.x, p.y, p.z}) {
      // Volatile for the same reason as in RoundToFloats.
      const volatile auto rounded = static_cast<float>(value);
      exceeds_tolerance |= std::abs(value - rounded) > tolerance;
    }
  });
  return exceeds_tolerance;
}

absl::StatusOr<std::string> EncodeCloud(const PointCloud& cloud, std::string_view format,
                                        const WriteOptions& options) {
  const bool is_csv = format == "csv";
  if (!CanWriteCloud(format))
    return InvalidArgumentError("cannot write the format '{}': use ply, pcd or csv", format);
  const auto return_count = static_cast<size_t>(std::ranges::count_if(cloud.points, IsReturn));
  const OutputSchema schema{.is_float32 = !UsesFloat64(cloud, format),
                            .intensity = !cloud.intensity.empty(),
                            .colors = !options.colors.empty(),
                            .text = is_csv || options.as_text};

  std::string bytes =
      is_csv ? fmt::format("x,y,z{}{}\n", schema.intensity ? ",intensity" : "",
                           schema.colors ? ",red,green,blue" : "")
             : (format == "ply" ? FormatPlyHeader : FormatPcdHeader)(return_count, schema);
  const char separator = is_csv ? ',' : ' ';
  ForEachReturn(cloud, [&](size_t i, const Vec3& p) {
    for (const double value : {p.x, p.y, p.z}) {
      if (schema.is_float32) {
        AppendValue(static_cast<float>(value), schema.text, separator, bytes);
      } else {
        AppendValue(value, schema.text, separator, bytes);
      }
    }
    if (schema.intensity) AppendValue(cloud.intensity[i], schema.text, separator, bytes);
    if (schema.colors && format == "pcd") {
      const auto [red, green, blue] = options.colors[i];
      AppendValue<uint32_t>(red << 16 | green << 8 | blue, schema.text, separator, bytes);
    } else if (schema.colors) {
      for (const uint8_t channel : options.colors[i])
        AppendValue(channel, schema.text, separator, bytes);
    }
    if (schema.text) bytes.back() = '\n';
  });
  return bytes;
}

absl::Status WriteCloud(const std::filesystem::path& path, const PointCloud& cloud,
                        const WriteOptions& options) {
  const auto bytes = EncodeCloud(cloud, GetLowercaseExtension(path), options);
  return bytes.ok() ? WriteFile(path, *bytes) : AnnotateStatus(path.string(), bytes.status());
}

}  // namespace anyview
