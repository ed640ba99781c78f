#include "core/io/cloud/formats/number_rows.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cmath>

#include "core/base/large_vector.h"
#include "core/io/cloud/formats/readers.h"

namespace anyview {

std::optional<double> ConsumeLocalizedNumber(std::string_view& text) {
  if (const auto number = ConsumeNumber(text)) return number;
  return ParseLocalizedNumber(ConsumeToken(text), ',');
}

absl::StatusOr<PointCloud> ReadNumberRows(LineReader& lines, uint64_t count, size_t width,
                                          const Columns& columns) {
  // A number and its separator take at least two bytes.
  const size_t max_count = std::min<uint64_t>(count, (lines.remaining().size() + 1) / 2 / width);
  PointCloud cloud;
  ReserveWithHugePages(cloud.points, max_count);
  if (columns.intensity) ReserveWithHugePages(cloud.intensity, max_count);
  std::vector<double> row(columns.GetMinColumnCount());
  std::vector<uint8_t> is_selected(row.size());
  for (const size_t column : columns.xyz) is_selected[column] = 1;
  if (columns.intensity) is_selected[*columns.intensity] = 1;

  while (cloud.size() < count) {
    const std::optional<std::string_view> line = lines.ReadLine();
    if (!line) return TruncatedFileError("points", count, cloud.size());
    std::string_view remaining = *line;
    size_t column = 0;
    for (; column < width; ++column) {
      if (column < row.size() && is_selected[column] != 0) {
        const std::optional<double> number = ConsumeLocalizedNumber(remaining);
        if (!number) break;
        row[column] = *number;
      } else if (ConsumeToken(remaining).empty()) {
        break;
      }
    }
    if (column == width) {
      cloud.points.push_back({row[columns.xyz[0]], row[columns.xyz[1]], row[columns.xyz[2]]});
      if (columns.intensity) cloud.intensity.push_back(static_cast<float>(row[*columns.intensity]));
    } else if (const std::string_view content = TrimWhitespace(*line);
               !content.empty() && content[0] != '#') {
      if (TrimWhitespace(lines.remaining()).empty() && remaining.empty())
        return TruncatedFileError("points", count, cloud.size());
      return InvalidArgumentError("line {}: expected {} numbers, got '{}'", lines.line_number(),
                                  width, MakeExcerpt(*line));
    }
  }
  return cloud;
}

void RoundTextToFloats(PointCloud& cloud) {
  // Whether the distance to the nearest float32 exceeds the rounding error of 8 printed digits.
  const auto exceeds_float_precision = [](double value) {
    const double size = std::abs(value);
    return size >= 1e5 && size < 1e8 &&
           std::abs(value - static_cast<float>(value)) > (size < 1e6   ? 0.0051
                                                          : size < 1e7 ? 0.051
                                                                       : 0.51);
  };
  if (std::ranges::none_of(cloud.points, [&](const Vec3& p) {
        return exceeds_float_precision(p.x) || exceeds_float_precision(p.y);
      })) {
    RoundToFloats(cloud);
  }
}

absl::Status AddFace(std::span<const double> corners, Shape& shape) {
  absl::InlinedVector<uint32_t, 8> indices;
  for (const double corner : corners) {
    if (!(corner >= 0 && corner < static_cast<double>(shape.cloud.size())) ||
        corner != std::floor(corner)) {
      return InvalidArgumentError(
          "a face has the 0-based vertex index {}, but the vertex count is {}", corner,
          shape.cloud.size());
    }
    indices.push_back(static_cast<uint32_t>(corner));
  }
  Triangulate(shape.cloud.points, indices, shape.triangles);
  return absl::OkStatus();
}

}  // namespace anyview
