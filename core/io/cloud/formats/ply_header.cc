#include "core/io/cloud/formats/ply_header.h"

#include <array>

#include "core/base/errors.h"

namespace anyview {
namespace {

std::optional<ScalarType> ParsePlyType(std::string_view name) {
  // Indexed by ScalarType.
  constexpr std::array<std::array<std::string_view, 2>, 10> kNames = {{{"char", "int8"},
                                                                       {"uchar", "uint8"},
                                                                       {"short", "int16"},
                                                                       {"ushort", "uint16"},
                                                                       {"int", "int32"},
                                                                       {"uint", "uint32"},
                                                                       {"float", "float32"},
                                                                       {"double", "float64"},
                                                                       {"long", "int64"},
                                                                       {"ulong", "uint64"}}};
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (name == kNames[i][0] || name == kNames[i][1]) return static_cast<ScalarType>(i);
  }
  return std::nullopt;
}

bool ParsePlyProperty(std::string_view tokens, PlyElement& element) {
  PlyProperty property;
  std::string_view type_name = ConsumeToken(tokens);
  if (type_name == "list") {
    property.length_type = ParsePlyType(ConsumeToken(tokens));
    if (!property.length_type) return false;
    type_name = ConsumeToken(tokens);
  }
  const std::optional<ScalarType> type = ParsePlyType(type_name);
  if (!type) return false;
  property.type = *type;
  property.name = TrimWhitespace(tokens);
  element.properties.push_back(std::move(property));
  return true;
}

}  // namespace

absl::StatusOr<PlyHeader> ReadPlyHeader(LineReader& lines) {
  if (ToLower(lines.ReadContentLine().value_or("")) != "ply")
    return InvalidArgumentError("not a PLY file: expected 'ply' on the first line");
  PlyHeader header;
  while (const auto line = lines.ReadLine()) {
    std::string_view tokens = *line;
    const std::string_view keyword = ConsumeToken(tokens);
    if (keyword == "end_header") return header;
    bool is_valid = true;
    if (keyword == "format") {
      const std::string_view format = ConsumeToken(tokens);
      header.ascii = format == "ascii";
      header.big_endian = format == "binary_big_endian";
      is_valid = header.ascii || header.big_endian || format == "binary_little_endian";
    } else if (keyword == "element") {
      const std::string_view name = ConsumeToken(tokens);
      const std::optional<uint64_t> count = ParseUnsigned(ConsumeToken(tokens));
      is_valid = count.has_value();
      header.elements.push_back({ToLower(name), count.value_or(0)});
    } else if (keyword == "property") {
      is_valid = !header.elements.empty() && ParsePlyProperty(tokens, header.elements.back());
    }
    if (!is_valid)
      return InvalidArgumentError("line {} of the PLY header is invalid: '{}'", lines.line_number(),
                                  MakeExcerpt(*line));
  }
  return InvalidArgumentError("the file is truncated: the PLY header has no end_header");
}

}  // namespace anyview
