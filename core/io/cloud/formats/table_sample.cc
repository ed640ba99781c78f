#include "core/io/cloud/formats/table_sample.h"

#include <algorithm>
#include <cmath>

#include "core/base/status_macros.h"
#include "core/io/reasons.h"
#include "core/io/text.h"

namespace anyview {
namespace {

std::optional<double> ParseWithEitherMark(std::string_view field) {
  // A single separator is taken as the decimal mark. FindDecimalMark decides for the coordinates.
  const char likely_mark = field.rfind(',') + 1 > field.rfind('.') + 1 ? ',' : '.';
  if (const auto number = ParseLocalizedNumber(field, likely_mark)) return number;
  return ParseLocalizedNumber(field, likely_mark == '.' ? ',' : '.');
}

struct ColumnStatistics {
  bool is_empty = true;
  bool is_numeric = true;
  bool is_integer = true;
  bool is_constant = true;
  bool is_non_decreasing = true;
  bool is_consecutive = true;  // Each value is the previous one plus 1.
  bool has_negative = false;
  double max_magnitude = 0;
  size_t increase_count = 0;  // Values that exceed the previous one.
  size_t decrease_count = 0;
};

ColumnStatistics ComputeColumnStatistics(std::span<const TableRow> rows, size_t column) {
  ColumnStatistics statistics;
  std::optional<double> previous;
  size_t non_numeric_count = 0;
  for (const TableRow& row : rows) {
    if (row[column].empty()) continue;
    statistics.is_empty = false;
    const std::optional<double> value = ParseWithEitherMark(row[column]);
    non_numeric_count += value ? 0 : 1;
    if (!value || !std::isfinite(*value)) continue;
    statistics.is_integer &= *value == std::floor(*value);
    statistics.has_negative |= *value < 0;
    statistics.max_magnitude = std::max(statistics.max_magnitude, std::abs(*value));
    if (previous) {
      statistics.is_constant &= *value == *previous;
      statistics.is_non_decreasing &= *value >= *previous;
      statistics.increase_count += *value > *previous ? 1 : 0;
      statistics.decrease_count += *value < *previous ? 1 : 0;
      statistics.is_consecutive &= *value == *previous + 1;
    }
    previous = value;
  }
  statistics.is_numeric = 2 * non_numeric_count <= rows.size();
  return statistics;
}

// Returns why the column is unlikely to be a coordinate, or an empty string.
std::string_view ExplainNonCoordinate(const ColumnStatistics& column,
                                      std::span<const ColumnStatistics> later_columns,
                                      size_t row_count) {
  if (!column.is_numeric) return "is not numeric";
  if (later_columns.empty()) return "";
  if (column.max_magnitude >= 1e9) return "looks like a time";
  if (column.is_consecutive && row_count >= 4 && !column.is_constant)
    return "looks like a row number";
  const auto could_be_coordinate = [](const ColumnStatistics& c) {
    return c.is_numeric && !c.is_integer && c.max_magnitude > 1;
  };
  if (column.is_integer && !column.is_constant && row_count >= 8 &&
      std::ranges::any_of(later_columns, could_be_coordinate)) {
    return "contains only integers, while a later column has fractions";
  }
  return "";
}

// Whether the fourth column is intensity. `columns` has at least four elements.
bool HasIntensityColumn(std::span<const ColumnStatistics> columns, size_t row_count, bool is_pts) {
  const ColumnStatistics& fourth = columns[3];
  if (!fourth.is_numeric || fourth.max_magnitude >= 1e9) return false;
  // 6 or 9 columns are coordinates with colors or normals.
  if (is_pts) return columns.size() != 6 && columns.size() != 9;
  if (columns.size() == 4) return true;
  if (columns.size() == 5) {
    // Times, azimuths and ring indices mostly change in one direction.
    const auto [minority, majority] = std::minmax(fourth.increase_count, fourth.decrease_count);
    return row_count < 32 || majority <= 8 * minority || fourth.is_constant;
  }
  // Distinguishes x, y, z, intensity, red, green, blue from x, y, z, red, green, blue, intensity.
  const auto is_color_channel = [](const ColumnStatistics& column) {
    return column.is_numeric && column.is_integer && !column.has_negative &&
           column.max_magnitude <= 255;
  };
  return columns.size() == 7 && !is_color_channel(fourth) &&
         std::ranges::all_of(columns.subspan(4), is_color_channel);
}

}  // namespace

bool IsNumeric(std::string_view field) { return ParseWithEitherMark(field).has_value(); }

absl::StatusOr<char> FindDecimalMark(std::span<const TableRow> rows,
                                     std::span<const size_t> columns) {
  size_t point_votes = 0;
  size_t comma_votes = 0;
  std::string_view ambiguous_field;  // Such as 1,234.
  bool has_both_marks = false;
  bool has_large_integer = false;
  for (const TableRow& row : rows) {
    for (const size_t column : columns) {
      const std::string_view field = row[column];
      const std::optional<double> with_point = ParseLocalizedNumber(field, '.');
      const std::optional<double> with_comma = ParseLocalizedNumber(field, ',');
      point_votes += with_point && !with_comma ? 1 : 0;
      comma_votes += with_comma && !with_point ? 1 : 0;
      if (!with_point || !with_comma) continue;
      const size_t mark = field.find_first_of(".,");
      if (mark == std::string_view::npos) {
        has_large_integer |= std::abs(*with_point) >= 100 && std::isfinite(*with_point);
        continue;
      }
      has_both_marks |=
          !ambiguous_field.empty() && ambiguous_field.find(field[mark]) == std::string_view::npos;
      ambiguous_field = field;
    }
  }
  if (point_votes + comma_votes > 0) return point_votes >= comma_votes ? '.' : ',';
  if (has_both_marks || (has_large_integer && !ambiguous_field.empty())) {
    return MakeError(reason::kUnknownDecimalMark,
                     "the separator in '{}' could be a decimal mark or a thousands separator",
                     ambiguous_field);
  }
  return ambiguous_field.find(',') == std::string_view::npos ? '.' : ',';
}

absl::StatusOr<Columns> InferColumns(std::span<const TableRow> rows, bool is_pts) {
  std::vector<size_t> non_empty_columns;
  std::vector<ColumnStatistics> statistics;
  for (size_t column = 0; column < rows.front().size(); ++column) {
    const ColumnStatistics column_statistics = ComputeColumnStatistics(rows, column);
    if (column_statistics.is_empty) continue;
    non_empty_columns.push_back(column);
    statistics.push_back(column_statistics);
  }
  ASSIGN_OR_RETURN(Columns columns, SelectColumnsByPosition(non_empty_columns.size(), {}));
  const auto later_columns = std::span(statistics).subspan(3);
  for (size_t i = 0; i < 3; ++i) {
    std::string_view explanation = ExplainNonCoordinate(statistics[i], later_columns, rows.size());
    // A relative time followed by x, y and z: the fourth column is signed, unlike an intensity.
    if (i == 0 && explanation.empty() && statistics[0].is_non_decreasing &&
        !statistics[0].is_constant && rows.size() >= 20 && !later_columns.empty() &&
        later_columns.size() != 3 && !later_columns[0].is_integer &&
        later_columns[0].has_negative) {
      explanation = "looks like a time";
    }
    if (!explanation.empty()) {
      return MakeError(reason::kUnknownColumns,
                       "the file has {} columns and no header, and column {} {}",
                       rows.front().size(), non_empty_columns[i] + 1, explanation);
    }
    columns.xyz[i] = non_empty_columns[i];
  }
  const bool has_intensity =
      !later_columns.empty() && HasIntensityColumn(statistics, rows.size(), is_pts);
  columns.intensity = has_intensity ? std::optional(non_empty_columns[3]) : std::nullopt;
  return columns;
}

}  // namespace anyview
