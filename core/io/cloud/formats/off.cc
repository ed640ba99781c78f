#include "core/base/status_macros.h"
#include "core/io/cloud/formats/number_rows.h"
#include "core/io/cloud/formats/readers.h"

namespace anyview {

absl::StatusOr<ShapeFile> ReadOff(const ReaderInput& input) {
  LineReader lines(input.bytes);
  std::string_view counts = lines.ReadContentLine().value_or("");
  // A prefix adds columns, as in COFF. ModelNet omits the line break after the keyword.
  if (const size_t keyword = counts.find("OFF"); keyword != std::string_view::npos) {
    if (counts.substr(0, keyword).find_first_not_of("STCN") != std::string_view::npos) {
      return InvalidArgumentError("'{}' is not supported: expected three-dimensional OFF",
                                  MakeExcerpt(counts));
    }
    counts = TrimWhitespace(counts.substr(keyword + 3));
    if (counts.empty()) counts = lines.ReadContentLine().value_or("");
  }
  const std::optional<uint64_t> vertex_count = ParseUnsigned(ConsumeToken(counts));
  const std::optional<uint64_t> face_count = ParseUnsigned(ConsumeToken(counts));
  if (!vertex_count || !face_count)
    return InvalidArgumentError(
        "not an ASCII OFF file: expected the vertex and face counts on line {}",
        lines.line_number());

  ShapeFile file;
  ASSIGN_OR_RETURN(file.shape.cloud, ReadNumberRows(lines, *vertex_count, 3, {}));
  std::vector<double> corners;
  for (uint64_t face = 0; face < *face_count; ++face) {
    std::string_view line = lines.ReadContentLine().value_or("");
    const std::optional<uint64_t> corner_count = ParseUnsigned(ConsumeToken(line));
    corners.clear();
    while (corners.size() < corner_count.value_or(0)) {
      const std::optional<double> corner = ConsumeNumber(line);
      if (!corner) break;
      corners.push_back(*corner);
    }
    if (corners.size() != corner_count) {
      return TrimWhitespace(lines.remaining()).empty()
                 ? TruncatedFileError("faces", *face_count, face)
                 : InvalidArgumentError("line {} is not a complete face", lines.line_number());
    }
    RETURN_IF_ERROR(AddFace(corners, file.shape));
  }
  return file;
}

}  // namespace anyview
