#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/cloud/formats/columns.h"
#include "core/io/cloud/read_options.h"

namespace anyview {

// The structure of a delimited text file, inferred from its first lines.
struct TableLayout {
  char delimiter = ' ';
  char decimal_mark = '.';
  size_t width = 0;                 // The most frequent number of fields in a row.
  size_t trailing_empty_count = 0;  // Trailing fields that are empty in every row.
  size_t first_line = 0;            // The 1-based line number of the first data row.
  Columns columns;
  std::optional<Vec3> units;  // Metres per unit, if the header declares them.
};

bool IsComment(std::string_view line);

// Returns UNKNOWN_COLUMNS or UNKNOWN_DECIMAL_MARK if the text is ambiguous. In a PTS file, the
// fourth column is intensity unless there are 6 or 9.
absl::StatusOr<TableLayout> FindTableLayout(std::string_view text, const ReadOptions& options,
                                            bool is_pts);

}  // namespace anyview
