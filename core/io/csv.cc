#include "core/io/csv.h"

#include <absl/strings/str_replace.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/base/status_macros.h"
#include "core/io/reasons.h"

namespace anyview {
namespace {

constexpr std::string_view kFormulaPrefixes = "=+-@\t\r";
constexpr size_t kMaxHeaderLineNumber = 100;
constexpr size_t kMaxMultilineRowBytes = 1 << 16;

bool StartsLikeFormula(std::string_view text) {
  return !text.empty() && kFormulaPrefixes.find(text[0]) != std::string_view::npos;
}

std::string UnescapeCell(std::string_view cell) {
  if (cell.starts_with('\'') && StartsLikeFormula(cell.substr(1))) cell.remove_prefix(1);
  return absl::StrReplaceAll({cell.data(), cell.size()}, {{"\"\"", "\""}});
}

bool HasUnclosedQuote(std::string_view text) { return std::ranges::count(text, '"') % 2 == 1; }

// Splits `row` into `fields`, without trailing empty ones. While its last cell has an unclosed
// quote, lines from `lines` are appended to `row`.
absl::Status SplitMultilineRow(std::string& row, LineReader& lines, char delimiter,
                               std::vector<std::string_view>& fields) {
  SplitFields(row, delimiter, fields);
  while (!fields.empty() && fields.back().starts_with('"') && HasUnclosedQuote(fields.back())) {
    std::optional<std::string_view> line;
    do {
      line = lines.ReadLine();
      if (!line || row.size() > kMaxMultilineRowBytes)
        return InvalidArgumentError("a quoted cell is never closed");
      row.append(" ").append(*line);
    } while (!HasUnclosedQuote(*line));
    SplitFields(row, delimiter, fields);
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CsvReader> CsvReader::Create(std::string_view text,
                                            std::span<const CsvColumn> columns) {
  if (text.find('\0') != std::string_view::npos)
    return InvalidArgumentError("expected CSV text, got binary data");
  CsvReader reader(text, columns);
  std::vector<std::string_view> missing_names = reader.ParseHeader("").missing_names;
  while (const std::optional<std::string_view> line = reader.lines_.ReadLine()) {
    if (reader.lines_.line_number() > kMaxHeaderLineNumber) break;
    reader.header_ = reader.ParseHeader(*line);
    if (reader.header_.missing_names.empty()) return reader;
    if (reader.header_.missing_names.size() < missing_names.size())
      missing_names = reader.header_.missing_names;
  }
  return InvalidArgumentError("no CSV header names the required column{} {}",
                              missing_names.size() == 1 ? "" : "s", fmt::join(missing_names, ", "));
}

// Returns the interpretation of `line` with the fewest missing columns.
CsvReader::Header CsvReader::ParseHeader(std::string_view line) const {
  const std::string names =
      ToLower(line.substr(std::min(line.find_first_not_of("#/"), line.size())));
  std::optional<Header> best;
  std::vector<std::string_view> fields;
  for (const char delimiter : {',', ';', '\t', '|', ' '}) {
    if (best && (best->missing_names.empty() || names.find(delimiter) == std::string::npos))
      continue;
    SplitFields(names, delimiter, fields);
    Header header{.delimiter = delimiter, .field_count = fields.size()};
    size_t matched_count = 0;
    for (const CsvColumn& column : columns_) {
      std::optional<size_t>& position = header.positions.emplace_back();
      for (const std::string_view name : column.names) {
        if (position || name.empty()) break;
        if (const auto field = std::ranges::find(fields, name); field != fields.end())
          position = field - fields.begin();
      }
      matched_count += position ? 1 : 0;
      if (!position && column.is_required) header.missing_names.push_back(column.names[0]);
    }
    // Split on whitespace, a title could contain the required names among other words.
    if (delimiter == ' ' && 2 * matched_count <= header.field_count) continue;
    if (!best || header.missing_names.size() < best->missing_names.size()) best = std::move(header);
  }
  return std::move(best).value_or(Header{});
}

absl::Status CsvReader::ForEachRow(const std::function<absl::Status()>& parse_row) {
  while (const std::optional<std::string_view> line = lines_.ReadLine()) {
    const std::string_view content = TrimWhitespace(*line);
    if (content == "#" || content.starts_with("# ")) continue;
    // Concatenated files repeat the header, possibly with another column order.
    if (Header header = ParseHeader(*line); header.missing_names.empty()) {
      if (header.field_count > 1) header_ = std::move(header);
      continue;
    }
    line_number_ = lines_.line_number();
    const absl::StatusOr<bool> has_cells = ParseRow(*line);
    const absl::Status status = has_cells.value_or(false) ? parse_row() : has_cells.status();
    if (!status.ok()) return AnnotateStatus(fmt::format("line {}", line_number_), status);
  }
  return absl::OkStatus();
}

// Fills cells_. Returns false for an empty row.
absl::StatusOr<bool> CsvReader::ParseRow(std::string_view line) {
  std::string row(line);
  std::vector<std::string_view> fields;
  RETURN_IF_ERROR(SplitMultilineRow(row, lines_, header_.delimiter, fields));
  if (fields.size() > header_.field_count) {
    return InvalidArgumentError(
        "the row has {} cells, but the header has {}: quote cells that contain the delimiter",
        fields.size(), header_.field_count);
  }
  for (size_t column = 0; column < cells_.size(); ++column) {
    const size_t position = header_.positions[column].value_or(fields.size());
    cells_[column] = position < fields.size() ? UnescapeCell(fields[position]) : "";
    if (!IsUtf8(cells_[column])) {
      return MakeError(reason::kBadEncoding, "{} '{}' is not UTF-8: save the file as CSV UTF-8",
                       column_name(column), MakeExcerpt(cells_[column]));
    }
  }
  return !fields.empty();
}

std::string EscapeCsvCell(std::string_view text) {
  const bool is_formula = StartsLikeFormula(text);
  if (!is_formula && text.find_first_of(",;\"\r\n#") == std::string_view::npos)
    return std::string(text);
  return fmt::format("\"{}{}\"", is_formula ? "'" : "",
                     absl::StrReplaceAll({text.data(), text.size()}, {{"\"", "\"\""}}));
}

std::string NormalizeLabelCell(const std::string& cell) {
  return NormalizeUnicode(absl::StrReplaceAll(cell, {{"\u00a0", " "}}));
}

std::string NormalizeIdentifierCell(const std::string& cell) {
  const std::optional<double> number =
      ParseLocalizedNumber(cell, cell.find(',') == std::string::npos ? '.' : ',');
  // Larger identifiers would lose digits as a double.
  return number && std::abs(*number) < 0x1p53 ? fmt::format("{}", *number) : cell;
}

std::filesystem::path ResolveCsvPath(const std::filesystem::path& directory,
                                     const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::exists(directory / path, ignored)) return directory / path;
  const std::string posix_path = absl::StrReplaceAll(path, {{"\\", "/"}});
  for (const UnicodeForm form : {UnicodeForm::kComposed, UnicodeForm::kDecomposed}) {
    std::filesystem::path candidate = directory / NormalizeUnicode(posix_path, form);
    if (std::filesystem::exists(candidate, ignored)) return candidate;
  }
  return directory / posix_path;
}

}  // namespace anyview
