#include <algorithm>

#include "core/base/status_macros.h"
#include "core/io/cloud/formats/columns.h"
#include "core/io/cloud/formats/readers.h"
#include "core/io/text.h"

namespace anyview {
namespace {

constexpr uint64_t kMaxNpyColumnCount = 1 << 12;
constexpr uint64_t kMaxTypicalColumnCount = 16;

// Returns the rest of the header's Python dictionary, starting at the value of `key`.
std::string_view FindNpyHeaderValue(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(fmt::format("'{}'", key)));
  return colon == std::string_view::npos ? "" : TrimWhitespace(header.substr(colon + 1));
}

// Removes everything up to the end of the next quoted string, and returns that string.
std::string_view ConsumeQuoted(std::string_view& text) {
  const size_t open = std::min(text.find('\''), text.size());
  const size_t close = std::min(text.find('\'', open + 1), text.size());
  const std::string_view quoted = open < close ? text.substr(open + 1, close - open - 1) : "";
  text.remove_prefix(std::min(close + 1, text.size()));
  return quoted;
}

// Parses a tuple such as "(4, 3)" at the start of `text`. Returns nullopt if its product overflows.
std::optional<std::vector<uint64_t>> ParseNpyShape(std::string_view text) {
  if (!text.starts_with('(')) return std::nullopt;
  std::vector<std::string_view> parts;
  SplitFields(text.substr(1, text.find(')') - 1), ',', parts);
  std::vector<uint64_t> shape;
  uint64_t product = 1;
  for (const std::string_view part : parts) {
    if (part.empty()) continue;
    const std::optional<uint64_t> size = ParseUnsigned(part.substr(0, part.find('L')));
    if (!size || __builtin_mul_overflow(product, std::max<uint64_t>(*size, 1), &product))
      return std::nullopt;
    shape.push_back(*size);
  }
  return shape;
}

uint64_t CountElements(std::span<const uint64_t> sizes) {
  uint64_t product = 1;
  for (const uint64_t size : sizes) product *= size;
  return product;
}

// A NumPy type string, such as "<f4".
struct Dtype {
  explicit Dtype(std::string_view text) {
    if (text.size() < 3) return;
    big_endian = text[0] == '>';
    bytes = std::min(kMaxNpyColumnCount,
                     ParseUnsigned(text.substr(2, text.find('[') - 2)).value_or(0)) *
            (text[1] == 'U' ? 4 : 1);
    type = FindScalarType(text[1], bytes);
  }

  bool big_endian = false;
  size_t bytes = 0;
  std::optional<ScalarType> type;
};

absl::StatusOr<PointCloud> DecodeStructuredArray(std::string_view field_list, uint64_t count,
                                                 std::string_view data,
                                                 const ReadOptions& options) {
  std::vector<std::string> names;
  std::vector<Field> fields;
  std::vector<bool> big_endian;
  size_t stride = 0;
  while (field_list.find('(') < field_list.find(']')) {
    const std::string_view name = ConsumeQuoted(field_list);
    const bool is_nested = field_list.find('[') < field_list.find('\'');
    const Dtype dtype(ConsumeQuoted(field_list));
    const uint64_t element_count =
        field_list.starts_with(',')
            ? CountElements(ParseNpyShape(TrimWhitespace(field_list.substr(1)))
                                .value_or(std::vector<uint64_t>{0}))
            : 1;
    if (is_nested || dtype.bytes == 0 || element_count == 0 ||
        element_count > kMaxNpyColumnCount - fields.size()) {
      return InvalidArgumentError(
          "the array's field '{}' is nested, too long or contains Python objects",
          MakeExcerpt(name));
    }
    const bool is_position = element_count == 3 && (name == "xyz" || name == "position" ||
                                                    name == "pos" || name == "points");
    for (uint64_t i = 0; i < element_count && dtype.type; ++i) {
      names.emplace_back(is_position ? std::string_view("xyz").substr(i, 1) : name);
      fields.push_back({stride + i * dtype.bytes, *dtype.type});
      big_endian.push_back(dtype.big_endian);
    }
    stride += element_count * dtype.bytes;
    if (field_list.starts_with(','))
      field_list.remove_prefix(std::min(field_list.find(')'), field_list.size()));
  }
  ASSIGN_OR_RETURN(const Columns columns, SelectColumnsByName(names, options.columns));
  const bool is_big_endian = big_endian[columns.xyz[0]];
  for (const size_t i :
       {columns.xyz[1], columns.xyz[2], columns.intensity.value_or(columns.xyz[0])}) {
    if (big_endian[i] != is_big_endian && GetScalarSize(fields[i].type) > 1)
      return InvalidArgumentError("the array's fields differ in byte order");
  }
  if (count > data.size() / stride)
    return TruncatedFileError("points", count, data.size() / stride);
  return DecodeRecords(data.substr(0, count * stride),
                       MakeRecordLayout(fields, columns, stride, is_big_endian));
}

// Whether the first axis indexes x, y, z and optionally intensity, as in shape (3, N).
bool HasChannelsFirst(std::span<const uint64_t> shape, const ReadOptions& options) {
  if (shape.front() != 3 && shape.front() != 4) return false;
  if (shape.back() > kMaxTypicalColumnCount) return true;
  // A short last axis holds the columns of an organized cloud, or those that the options name.
  if (shape.size() > 2 || options.columns.size() > shape.front()) return false;
  return shape.back() > 4 || (shape.front() == 3 && shape.back() < 3);
}

absl::StatusOr<PointCloud> DecodeNumericArray(std::string_view descr, std::vector<uint64_t> shape,
                                              bool is_column_major, std::string_view data,
                                              const ReadOptions& options) {
  const Dtype dtype(descr);
  if (!dtype.type)
    return InvalidArgumentError("dtype '{}' is not supported: save it as float32 or float64",
                                MakeExcerpt(descr));
  if (shape.size() < 2)
    return InvalidArgumentError("the array has {} dimensions: save it as one row for each point",
                                shape.size());
  if (shape == std::vector<uint64_t>{3, 4} && options.columns.empty()) {
    return MakeError(reason::kUnknownColumns,
                     "shape (3, 4) could be 3 points with intensity or 4 points without: save 4 "
                     "points as (4, 3)");
  }
  if (HasChannelsFirst(shape, options)) {
    std::ranges::reverse(shape);
    is_column_major = !is_column_major;
  }
  const uint64_t column_count = shape.back();
  const uint64_t count = CountElements(std::span(shape).first(shape.size() - 1));
  const bool looks_transposed = column_count > kMaxTypicalColumnCount && column_count > count;
  if ((column_count > 64 || looks_transposed) && options.columns.empty()) {
    return MakeError(reason::kUnknownColumns,
                     "the array has {} rows of {} values: expected one row for each point", count,
                     column_count);
  }
  ASSIGN_OR_RETURN(const Columns columns, SelectColumnsByPosition(column_count, options.columns));
  const uint64_t available_count = data.size() / dtype.bytes / column_count;
  if (count > available_count) return TruncatedFileError("points", count, available_count);
  if (count == 0) return PointCloud{};
  std::vector<Field> fields(columns.GetMinColumnCount());
  for (size_t i = 0; i < fields.size(); ++i)
    fields[i] = {i * dtype.bytes * (is_column_major ? count : 1), *dtype.type};
  const RecordLayout layout =
      MakeRecordLayout(fields, columns, column_count * dtype.bytes, dtype.big_endian);
  return is_column_major ? DecodeColumns(data, layout, count)
                         : DecodeRecords(data.substr(0, count * layout.stride), layout);
}

}  // namespace

absl::StatusOr<ShapeFile> ReadNpy(const ReaderInput& input) {
  const std::string_view bytes = input.bytes;
  if (!bytes.starts_with("\x93NUMPY") || bytes.size() < 12)
    return InvalidArgumentError("the file is truncated, or not a NumPy file");
  const ScalarType length_type = bytes[6] == 1 ? ScalarType::kUint16 : ScalarType::kUint32;
  const size_t start = 8 + GetScalarSize(length_type);
  const auto length = static_cast<size_t>(DecodeScalar(&bytes[8], length_type, false));
  if (length > bytes.size() - start)
    return TruncatedFileError("bytes of header", length, bytes.size() - start);
  const std::string_view header = bytes.substr(start, length);
  const std::string_view data = bytes.substr(start + length);
  const auto shape = ParseNpyShape(FindNpyHeaderValue(header, "shape"));
  if (!shape) return InvalidArgumentError("the NumPy header has no valid shape");
  std::string_view descr = FindNpyHeaderValue(header, "descr");
  if (descr.starts_with('['))
    return MakeShapeFile(DecodeStructuredArray(descr, CountElements(*shape), data, input.options));
  return MakeShapeFile(DecodeNumericArray(
      ConsumeQuoted(descr), *shape, FindNpyHeaderValue(header, "fortran_order").starts_with("True"),
      data, input.options));
}

}  // namespace anyview
