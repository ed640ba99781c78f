#include <lzf.h>

#include <map>
#include <memory>

#include "core/base/status_macros.h"
#include "core/io/cloud/formats/number_rows.h"
#include "core/io/cloud/formats/readers.h"

namespace anyview {
namespace {

using PcdHeader = std::map<std::string, std::vector<std::string_view>>;

// The fields of a record, with one entry for each array element.
struct PcdRecord {
  std::vector<std::string> names;
  std::vector<Field> fields;
  size_t stride = 0;
};

constexpr size_t kMaxPcdValueCount = 1 << 16;
// The longest LZF back-reference encodes 264 bytes in 3.
constexpr size_t kMaxLzfExpansion = 88;

absl::StatusOr<PcdRecord> ParsePcdRecord(PcdHeader& header, bool with_padding) {
  const auto& names = header[header.contains("fields") ? "fields" : "columns"];
  if (names.empty()) return InvalidArgumentError("not a PCD file: the header has no FIELDS");
  for (const auto& [key, default_value] : {std::pair{"size", "4"}, {"type", "F"}, {"count", "1"}}) {
    if (header[key].empty()) header[key].assign(names.size(), default_value);
    if (header[key].size() != names.size()) {
      return InvalidArgumentError("the PCD header has {} fields but {} values of {}", names.size(),
                                  header[key].size(), key);
    }
  }
  PcdRecord record;
  for (size_t i = 0; i < names.size(); ++i) {
    // PCL writes TYPE B for a bool, which is stored as an unsigned integer.
    const char kind = ToLower(header["type"][i]).c_str()[0];
    const std::optional<ScalarType> type =
        FindScalarType(kind == 'b' ? 'u' : kind, ParseUnsigned(header["size"][i]).value_or(0));
    const std::optional<uint64_t> count = ParseUnsigned(header["count"][i]);
    if (!type || !count || *count > kMaxPcdValueCount - record.fields.size()) {
      return InvalidArgumentError("PCD field '{}' has an invalid TYPE, SIZE or COUNT",
                                  MakeExcerpt(names[i]));
    }
    for (uint64_t k = 0; k < *count && (with_padding || names[i] != "_"); ++k) {
      record.names.emplace_back(*count == 1 ? names[i] : "_");
      record.fields.push_back({record.stride, *type});
      record.stride += GetScalarSize(*type);
    }
  }
  return record;
}

std::optional<uint64_t> ParsePcdPointCount(PcdHeader& header) {
  const auto parse_entry = [&](const char* key) {
    return header[key].empty() ? std::nullopt : ParseUnsigned(header[key][0]);
  };
  if (parse_entry("points")) return parse_entry("points");
  const std::optional<uint64_t> width = parse_entry("width");
  const uint64_t height = parse_entry("height").value_or(1);
  if (!width || *width > UINT32_MAX || height > UINT32_MAX) return std::nullopt;
  return *width * height;
}

absl::StatusOr<PointCloud> DecodeCompressedPcd(std::string_view data, uint64_t count,
                                               PcdRecord record, const Columns& columns) {
  if (count == 0) return PointCloud{};
  if (data.size() < 8) return TruncatedFileError("points", count, 0);
  const auto compressed_size =
      static_cast<size_t>(DecodeScalar(data.data(), ScalarType::kUint32, false));
  const auto size = static_cast<size_t>(DecodeScalar(data.data() + 4, ScalarType::kUint32, false));
  data.remove_prefix(8);
  if (compressed_size > data.size())
    return TruncatedFileError(fmt::format("compressed bytes for {} points", count), compressed_size,
                              data.size());
  if (size / record.stride != count || size % record.stride != 0 ||
      size > compressed_size * kMaxLzfExpansion) {
    return InvalidArgumentError(
        "{} compressed bytes cannot hold the {} points that the header declares", compressed_size,
        count);
  }
  const auto bytes = std::make_unique_for_overwrite<char[]>(size);
  if (lzf_decompress(data.data(), compressed_size, bytes.get(), size) != size)
    return InvalidArgumentError("the LZF-compressed data is corrupt");
  for (Field& field : record.fields) field.offset *= count;
  return DecodeColumns({bytes.get(), size}, MakeRecordLayout(record.fields, columns, 0), count);
}

absl::StatusOr<PointCloud> ParseAsciiPcd(LineReader& lines, uint64_t count, const PcdRecord& record,
                                         const Columns& columns) {
  ASSIGN_OR_RETURN(PointCloud cloud, ReadNumberRows(lines, count, record.fields.size(), columns));
  if (lines.ReadContentLine())
    return InvalidArgumentError(
        "the file has more rows than the {} points that the header declares", count);
  if (record.fields[columns.xyz[0]].type == ScalarType::kFloat32) RoundTextToFloats(cloud);
  return cloud;
}

}  // namespace

// VIEWPOINT is not applied: PCL's own tools do not transform the points either.
absl::StatusOr<ShapeFile> ReadPcd(const ReaderInput& input) {
  LineReader lines(input.bytes);
  PcdHeader header;
  while (header["data"].empty()) {
    std::optional<std::string_view> line = lines.ReadContentLine();
    if (!line || header.size() > 64)
      return InvalidArgumentError(
          "the file is truncated, or not a PCD file: the header has no DATA line");
    std::vector<std::string_view>& values = header[ToLower(ConsumeToken(*line))];
    SplitFields(*line, ' ', values);
  }
  const std::string data_encoding = ToLower(header["data"][0]);
  // PCL omits padding fields from ASCII and compressed data.
  ASSIGN_OR_RETURN(PcdRecord record, ParsePcdRecord(header, data_encoding == "binary"));
  const std::optional<uint64_t> count = ParsePcdPointCount(header);
  if (!count) return InvalidArgumentError("the PCD header has no valid POINTS or WIDTH");
  if (data_encoding == "ascii") {
    // Other writers include them.
    std::vector<std::string_view> first_row;
    SplitFields(LineReader(lines).ReadContentLine().value_or(""), ' ', first_row);
    if (auto padded = ParsePcdRecord(header, true);
        padded.ok() && padded->fields.size() == first_row.size())
      record = *padded;
  }
  ASSIGN_OR_RETURN(const Columns columns, SelectColumnsByName(record.names, input.options.columns));

  if (data_encoding == "ascii") return MakeShapeFile(ParseAsciiPcd(lines, *count, record, columns));
  if (data_encoding == "binary_compressed")
    return MakeShapeFile(DecodeCompressedPcd(lines.remaining(), *count, record, columns));
  if (data_encoding != "binary")
    return InvalidArgumentError("PCD DATA must be ascii, binary or binary_compressed, got '{}'",
                                MakeExcerpt(data_encoding));
  const size_t available_count = lines.remaining().size() / record.stride;
  if (available_count < *count) return TruncatedFileError("points", *count, available_count);
  return MakeShapeFile(DecodeRecords(lines.remaining().substr(0, *count * record.stride),
                                     MakeRecordLayout(record.fields, columns, record.stride)));
}

}  // namespace anyview
