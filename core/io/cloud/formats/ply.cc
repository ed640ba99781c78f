#include <algorithm>

#include "core/base/status_macros.h"
#include "core/io/cloud/formats/number_rows.h"
#include "core/io/cloud/formats/ply_header.h"
#include "core/io/cloud/formats/readers.h"

namespace anyview {
namespace {

// Reads the elements after the header, in order.
class PlyBodyReader {
 public:
  PlyBodyReader(const PlyHeader& header, const LineReader& lines)
      : header_(header), lines_(lines), remaining_(header.ascii ? "" : lines.remaining()) {}

  // Calls on_row(scalars, list) for each row; `list` holds the property at `list_index`.
  template <typename OnRow>
  absl::Status ForEachRow(const PlyElement& element, size_t list_index, OnRow on_row) {
    std::vector<double> scalars(element.properties.size());
    std::vector<double> list;
    for (uint64_t row = 0; row < element.count && !scalars.empty(); ++row) {
      if (header_.ascii) remaining_ = lines_.ReadContentLine().value_or("");
      list.clear();
      for (size_t i = 0; i < scalars.size(); ++i) {
        if (ConsumeProperty(element.properties[i], scalars[i], i == list_index ? &list : nullptr))
          continue;
        if (!header_.ascii || TrimWhitespace(lines_.remaining()).empty())
          return TruncatedFileError(FormatElementName(element), element.count, row);
        return InvalidArgumentError("line {} is not a complete '{}' element", lines_.line_number(),
                                    MakeExcerpt(element.name));
      }
      RETURN_IF_ERROR(on_row(scalars, list));
    }
    return absl::OkStatus();
  }

  // `element` must have no list properties.
  absl::StatusOr<PointCloud> ReadFixedRows(const PlyElement& element, const Columns& columns) {
    if (header_.ascii)
      return ReadNumberRows(lines_, element.count, element.properties.size(), columns);
    std::vector<Field> fields;
    size_t stride = 0;
    for (const PlyProperty& property : element.properties) {
      fields.push_back({stride, property.type});
      stride += GetScalarSize(property.type);
    }
    if (element.count > remaining_.size() / stride)
      return TruncatedFileError("points", element.count, remaining_.size() / stride);
    const std::string_view records = remaining_.substr(0, element.count * stride);
    remaining_.remove_prefix(records.size());
    return DecodeRecords(records, MakeRecordLayout(fields, columns, stride, header_.big_endian));
  }

  bool HasMoreText() { return header_.ascii && lines_.ReadContentLine(); }

 private:
  static std::string FormatElementName(const PlyElement& element) {
    return element.name == "vertex" ? "points"
                                    : fmt::format("'{}' elements", MakeExcerpt(element.name));
  }

  std::optional<double> ConsumeScalar(ScalarType type) {
    if (header_.ascii) return ConsumeLocalizedNumber(remaining_);
    if (remaining_.size() < GetScalarSize(type)) return std::nullopt;
    const double value = DecodeScalar(remaining_.data(), type, header_.big_endian);
    remaining_.remove_prefix(GetScalarSize(type));
    return value;
  }

  bool ConsumeProperty(const PlyProperty& property, double& scalar, std::vector<double>* list) {
    const std::optional<double> first = ConsumeScalar(property.length_type.value_or(property.type));
    if (!first) return false;
    scalar = *first;
    if (!property.length_type) return true;
    if (!(scalar >= 0 && scalar <= static_cast<double>(remaining_.size()))) return false;
    for (auto remaining_count = static_cast<size_t>(scalar); remaining_count > 0;
         --remaining_count) {
      const std::optional<double> item = ConsumeScalar(property.type);
      if (!item) return false;
      if (list != nullptr) list->push_back(*item);
    }
    return true;
  }

  const PlyHeader& header_;
  LineReader lines_;
  std::string_view remaining_;  // The unread part of the binary data or of the current line.
};

bool IsList(const PlyProperty& property) { return property.length_type.has_value(); }

absl::StatusOr<PointCloud> ReadPlyVertices(PlyBodyReader& body, const PlyElement& element,
                                           bool ascii, const ReadOptions& options) {
  std::vector<std::string> names;
  names.reserve(element.properties.size());
  for (const PlyProperty& property : element.properties)
    names.push_back(IsList(property) ? "list" : property.name);
  ASSIGN_OR_RETURN(const Columns columns, SelectColumnsByName(names, options.columns));
  PointCloud cloud;
  if (std::ranges::none_of(element.properties, IsList)) {
    ASSIGN_OR_RETURN(cloud, body.ReadFixedRows(element, columns));
    if (!ascii) return cloud;
  } else {
    const auto add_point = [&](const auto& row, const auto&) {
      cloud.points.push_back({row[columns.xyz[0]], row[columns.xyz[1]], row[columns.xyz[2]]});
      if (columns.intensity) cloud.intensity.push_back(static_cast<float>(row[*columns.intensity]));
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(body.ForEachRow(element, names.size(), add_point));
  }
  if (element.properties[columns.xyz[0]].type == ScalarType::kFloat32) RoundTextToFloats(cloud);
  return cloud;
}

// Appends each face to `faces` as its corner count and its vertex indices. They are validated
// later, because faces may precede the vertices.
absl::Status CollectPlyFaces(PlyBodyReader& body, const PlyElement& element,
                             std::vector<double>& faces) {
  const bool is_triangle_strip = element.name == "tristrips";
  const auto corners = std::ranges::find_if(element.properties, [&](const PlyProperty& p) {
    return (is_triangle_strip || element.name == "face") && IsList(p) &&
           p.name.starts_with("vertex_ind");
  });
  return body.ForEachRow(element, corners - element.properties.begin(),
                         [&](const auto&, const std::vector<double>& list) {
                           if (!is_triangle_strip && !list.empty()) {
                             faces.push_back(static_cast<double>(list.size()));
                             faces.insert(faces.end(), list.begin(), list.end());
                           }
                           // The index -1 restarts a strip.
                           for (size_t i = 2; is_triangle_strip && i < list.size(); ++i) {
                             if (std::min({list[i - 2], list[i - 1], list[i]}) >= 0)
                               faces.insert(faces.end(), {3, list[i - 2], list[i - 1], list[i]});
                           }
                           return absl::OkStatus();
                         });
}

}  // namespace

absl::StatusOr<ShapeFile> ReadPly(const ReaderInput& input) {
  LineReader lines(input.bytes);
  ASSIGN_OR_RETURN(const PlyHeader header, ReadPlyHeader(lines));
  if (std::ranges::count(header.elements, "vertex", &PlyElement::name) != 1) {
    return InvalidArgumentError("the PLY header must declare exactly one 'vertex' element");
  }
  PlyBodyReader body(header, lines);
  ShapeFile file;
  std::vector<double> faces;
  for (const PlyElement& element : header.elements) {
    if (element.name == "vertex") {
      ASSIGN_OR_RETURN(file.shape.cloud,
                       ReadPlyVertices(body, element, header.ascii, input.options));
    } else {
      RETURN_IF_ERROR(CollectPlyFaces(body, element, faces));
    }
  }
  if (body.HasMoreText())
    return InvalidArgumentError("the file has more rows than the header declares ({} points)",
                                file.shape.cloud.size());
  for (std::span<const double> remaining = faces; !remaining.empty();) {
    const auto length = static_cast<size_t>(remaining[0]);
    RETURN_IF_ERROR(AddFace(remaining.subspan(1, length), file.shape));
    remaining = remaining.subspan(1 + length);
  }
  return file;
}

}  // namespace anyview
