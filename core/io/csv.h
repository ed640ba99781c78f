#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/text.h"

// CSV tables with named columns: data set manifests, sweeps.csv and boxes.csv.
namespace anyview {

struct CsvColumn {
  // Lower-case header names, in order of precedence. The first is used in error messages.
  std::array<std::string_view, 3> names;
  bool is_required = false;
};

// Reads rows as spreadsheets save them. The delimiter is detected from the header. Title rows,
// comments, empty rows and repeated headers are skipped, and a quoted cell may span lines.
class CsvReader {
 public:
  // Finds the first row of `text` that names every required column. Accepts untrusted text.
  // `text` and `columns` must outlive the reader.
  static absl::StatusOr<CsvReader> Create(std::string_view text,
                                          std::span<const CsvColumn> columns);

  // Advances to each row in turn and calls `parse_row`, until that returns an error. Errors are
  // prefixed with the line number. Returns BAD_ENCODING if a column's cell is not UTF-8.
  absl::Status ForEachRow(const std::function<absl::Status()>& parse_row);

  // `column` is an index into the `columns` given to Create.
  bool HasColumn(size_t column) const { return header_.positions[column].has_value(); }
  std::string_view column_name(size_t column) const { return columns_[column].names[0]; }
  // The unescaped cell of the current row; empty if the column or the cell is absent.
  const std::string& cell(size_t column) const { return cells_[column]; }
  // The 1-based line at which the current row starts.
  size_t line_number() const { return line_number_; }

 private:
  struct Header {
    char delimiter = ',';
    size_t field_count = 0;
    std::vector<std::optional<size_t>> positions;  // The field index of each column.
    std::vector<std::string_view> missing_names;   // Required columns that are absent.
  };

  CsvReader(std::string_view text, std::span<const CsvColumn> columns)
      : lines_(text), columns_(columns), cells_(columns.size()) {}

  Header ParseHeader(std::string_view line) const;
  absl::StatusOr<bool> ParseRow(std::string_view line);

  LineReader lines_;
  std::span<const CsvColumn> columns_;
  Header header_;
  std::vector<std::string> cells_;
  size_t line_number_ = 0;
};

// Quotes `text` if necessary. Text that a spreadsheet would evaluate as a formula gets a leading
// apostrophe, which CsvReader removes.
std::string EscapeCsvCell(std::string_view text);

// Applies NFC and replaces no-break spaces, so that labels that look equal compare equal.
std::string NormalizeLabelCell(const std::string& cell);

// Returns a numeric identifier in its shortest form, since a spreadsheet may write 1 as 1.0, 1,0
// or 01. Other text is returned unchanged.
std::string NormalizeIdentifierCell(const std::string& cell);

// Resolves a path cell against `directory`. If no such file exists, tries it with backslashes as
// separators and in both Unicode normalization forms, as written on Windows and macOS.
std::filesystem::path ResolveCsvPath(const std::filesystem::path& directory,
                                     const std::string& path);

}  // namespace anyview
