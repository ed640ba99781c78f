#include "core/base/status_macros.h"
#include "core/io/cloud/formats/number_rows.h"
#include "core/io/cloud/formats/readers.h"

// assimp is not used, because it duplicates vertices and rounds coordinates to float32.
namespace anyview {
namespace {

bool ParseObjVertex(std::string_view tokens, PointCloud& cloud) {
  const std::optional<double> x = ConsumeLocalizedNumber(tokens);
  const std::optional<double> y = ConsumeLocalizedNumber(tokens);
  const std::optional<double> z = ConsumeLocalizedNumber(tokens);
  if (!x || !y || !z) return false;
  cloud.points.push_back({*x, *y, *z});
  return true;
}

// A corner is "vertex/texture/normal". Indices are 1-based, or relative to the end if negative.
bool ParseObjFace(std::string_view tokens, size_t vertex_count, std::vector<double>& corners) {
  for (std::string_view token = ConsumeToken(tokens); !token.empty();
       token = ConsumeToken(tokens)) {
    const std::optional<double> index = ParseNumber(token.substr(0, token.find('/')));
    if (!index) return false;
    corners.push_back(*index < 0 ? static_cast<double>(vertex_count) + *index : *index - 1);
  }
  return corners.size() >= 3;
}

}  // namespace

absl::StatusOr<ShapeFile> ReadObj(const ReaderInput& input) {
  ShapeFile file;
  LineReader lines(input.bytes);
  std::string continued_line;
  std::vector<double> corners;
  std::vector<std::vector<double>> deferred_faces;  // Faces that precede one of their vertices.
  while (std::optional<std::string_view> line = lines.ReadContentLine()) {
    if (line->ends_with('\\')) {
      for (continued_line = *line; continued_line.ends_with('\\');
           continued_line += lines.ReadContentLine().value_or(""))
        continued_line.back() = ' ';
      line = continued_line;
    }
    std::string_view tokens = *line;
    const std::string_view keyword = ConsumeToken(tokens);
    corners.clear();
    if ((keyword == "v" && !ParseObjVertex(tokens, file.shape.cloud)) ||
        (keyword == "f" && !ParseObjFace(tokens, file.shape.cloud.size(), corners))) {
      return InvalidArgumentError("line {} is truncated or malformed: '{}'", lines.line_number(),
                                  MakeExcerpt(*line));
    }
    if (keyword == "f" && !AddFace(corners, file.shape).ok()) deferred_faces.push_back(corners);
  }
  if (file.shape.cloud.points.empty())
    return InvalidArgumentError("the file has no vertices: it is empty, or not an OBJ file");
  for (const std::vector<double>& face : deferred_faces) {
    RETURN_IF_ERROR(AddFace(face, file.shape));
  }
  return file;
}

}  // namespace anyview
