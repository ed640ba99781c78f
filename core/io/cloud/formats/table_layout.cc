#include "core/io/cloud/formats/table_layout.h"

#include <algorithm>
#include <map>

#include "core/base/status_macros.h"
#include "core/io/cloud/formats/table_sample.h"
#include "core/io/reasons.h"
#include "core/io/text.h"

namespace anyview {
namespace {

constexpr size_t kSampleLineCount = 120;

struct SampledLine {
  size_t number;
  std::string_view text;
};

TableRow SplitTableRow(std::string_view line, char delimiter) {
  TableRow row;
  SplitFields(line, delimiter, row);
  return row;
}

size_t CountNumbers(const TableRow& row, size_t max_count = SIZE_MAX) {
  size_t count = 0;
  for (size_t i = 0; i < row.size() && count < max_count; ++i) count += IsNumeric(row[i]) ? 1 : 0;
  return count;
}

// Selects the delimiter and width that match the most lines with at least three numbers.
bool FindDelimiter(std::span<const SampledLine> lines, TableLayout& layout) {
  size_t best_row_count = 0;
  for (const char delimiter : {';', '\t', '|', ',', ' '}) {
    std::map<size_t, size_t> row_count_by_width;
    for (const SampledLine& line : lines) {
      if (IsComment(line.text) ||
          (delimiter != ' ' && line.text.find(delimiter) == std::string_view::npos))
        continue;
      const TableRow row = SplitTableRow(line.text, delimiter);
      if (CountNumbers(row, 3) == 3) ++row_count_by_width[row.size()];
    }
    for (const auto& [width, count] : row_count_by_width) {
      if (count <= best_row_count) continue;
      best_row_count = count;
      layout.delimiter = delimiter;
      layout.width = width;
    }
  }
  return best_row_count > 0;
}

// With a whitespace delimiter, "X (m)" is one name, and a single "#" is not a name.
std::vector<std::string> SplitColumnNames(std::string_view line, char delimiter) {
  std::vector<std::string> names;
  for (const std::string_view field : SplitTableRow(line, delimiter)) {
    if (delimiter == ' ' && !names.empty() && (field.starts_with('(') || field.starts_with('['))) {
      names.back() += field;
    } else if (delimiter != ' ' || !ColumnName(field).name.empty()) {
      names.emplace_back(field);
    }
  }
  return names;
}

// The header's delimiter may differ from that of the rows.
std::vector<std::string> FindHeader(std::string_view line, char delimiter) {
  for (const char candidate : {delimiter, ',', ';', '\t', ' '}) {
    std::vector<std::string> names = SplitColumnNames(line, candidate);
    if (FindColumns(names)) return names;
  }
  return {};
}

// pandas writes the header "0,1,2" for unnamed columns.
bool IsNumberedHeader(const TableRow& row) {
  const size_t first = row[0].empty() ? 1 : 0;
  for (size_t i = first; i < row.size(); ++i) {
    if (ParseUnsigned(row[i]) != i - first) return false;
  }
  return true;
}

std::optional<Vec3> ParseHeaderUnits(const std::vector<std::string>& names,
                                     const Columns& columns) {
  const auto parse_unit = [&](size_t axis) {
    return ParseUnit(ColumnName(names[columns.xyz[axis]]).unit).value_or(0);
  };
  const Vec3 units{parse_unit(0), parse_unit(1), parse_unit(2)};
  return units.x * units.y * units.z > 0 ? std::optional(units) : std::nullopt;
}

// Searches `preamble` backwards for a header. Returns whether one names the columns.
absl::StatusOr<bool> ParseTableHeader(std::span<const SampledLine> preamble, TableLayout& layout) {
  for (auto line = preamble.rbegin(); line != preamble.rend(); ++line) {
    std::vector<std::string> names = FindHeader(line->text, layout.delimiter);
    if (names.empty()) continue;
    const auto is_blank = [](const std::string& name) { return name.empty(); };
    while (names.size() > layout.width && is_blank(names.back())) names.pop_back();
    layout.columns = FindColumns(names).value_or(Columns{});
    if (names.size() > layout.width && layout.delimiter == ' ' &&
        (IsComment(line->text) || names.size() > layout.width + 1))
      continue;  // A title or a comment.
    if (names.size() + layout.trailing_empty_count < layout.width ||
        layout.columns.GetMinColumnCount() > layout.width) {
      return MakeError(reason::kUnknownColumns,
                       "line {} names {} columns, but the rows have {}; decimal commas require a "
                       "delimiter other than the comma",
                       line->number, names.size(), layout.width);
    }
    layout.units = ParseHeaderUnits(names, layout.columns);
    return true;
  }
  if (preamble.empty() || IsComment(preamble.back().text) || layout.delimiter == ' ') return false;
  const TableRow names = SplitTableRow(preamble.back().text, layout.delimiter);
  const auto name_count =
      std::ranges::count_if(names, [](std::string_view name) { return !name.empty(); });
  if (name_count <= 3 || names.size() != layout.width || IsNumberedHeader(names)) return false;
  return MakeError(reason::kUnknownColumns, "the header on line {} ({}) does not name x, y and z",
                   preamble.back().number, MakeExcerpt(preamble.back().text));
}

}  // namespace

bool IsComment(std::string_view line) {
  line = TrimWhitespace(line);
  return (line.starts_with('#') && !line.starts_with("#N/A")) || line.starts_with("//") ||
         line.starts_with('%');
}

absl::StatusOr<TableLayout> FindTableLayout(std::string_view text, const ReadOptions& options,
                                            bool is_pts) {
  if (text.substr(0, 4096).find('\0') != std::string_view::npos) {
    return MakeError(reason::kUnknownFormat, "the format is unknown: the file is not text");
  }
  std::vector<SampledLine> lines;
  LineReader reader(text);
  for (size_t data_line_count = 0;
       data_line_count < kSampleLineCount && lines.size() < 100 * kSampleLineCount;) {
    const std::optional<std::string_view> line = reader.ReadLine();
    if (!line) break;
    if (line->find_first_not_of(" \t,;|\"") == std::string_view::npos) continue;
    lines.push_back({reader.line_number(), *line});
    // An organized cloud can start with many no-returns, which do not count towards the sample.
    data_line_count +=
        !IsComment(*line) && line->find_first_of("123456789") != std::string_view::npos ? 1 : 0;
  }
  TableLayout layout;
  if (!FindDelimiter(lines, layout))
    return MakeError(reason::kEmptyCloud, "the file has no points: no row contains three numbers");

  // A row with one malformed number is data, so that it is reported and not skipped as a title.
  std::vector<TableRow> rows;
  size_t first = lines.size();
  for (size_t i = 0; i < lines.size(); ++i) {
    TableRow row = SplitTableRow(lines[i].text, layout.delimiter);
    if (IsComment(lines[i].text) || row.size() < 3) continue;
    const size_t number_count = CountNumbers(row);
    const bool is_row = number_count >= 3 ? row.size() == layout.width || number_count == row.size()
                                          : number_count == 2 && row.size() == layout.width;
    if (!is_row || (i == 0 && IsNumberedHeader(row) &&
                    text.substr(0, 4096).find('.') != std::string_view::npos))
      continue;
    first = std::min(first, i);
    if (row.size() == layout.width) rows.push_back(std::move(row));
  }
  if (rows.empty())
    return MakeError(reason::kEmptyCloud, "the file has no points: no row contains three numbers");
  layout.first_line = lines[first].number;
  const auto is_blank = [&](size_t column) {
    return std::ranges::all_of(rows, [&](const TableRow& row) { return row[column].empty(); });
  };
  while (is_blank(layout.width - 1 - layout.trailing_empty_count)) ++layout.trailing_empty_count;

  const absl::StatusOr<bool> has_header = ParseTableHeader(std::span(lines).first(first), layout);
  if (!options.columns.empty()) {
    ASSIGN_OR_RETURN(layout.columns, SelectColumnsByPosition(layout.width, options.columns));
  } else if (!has_header.ok()) {
    return has_header.status();
  } else if (!*has_header) {
    ASSIGN_OR_RETURN(layout.columns, InferColumns(rows, is_pts));
  }
  layout.decimal_mark = options.decimal_mark;
  if (layout.decimal_mark == 0) {
    ASSIGN_OR_RETURN(layout.decimal_mark, FindDecimalMark(rows, layout.columns.xyz));
  }
  return layout;
}

}  // namespace anyview
