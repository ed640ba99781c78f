#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string_view>
#include <vector>

#include "core/io/cloud/formats/columns.h"

// Inference of a table's number format and columns from a sample of its rows.
namespace anyview {

using TableRow = std::vector<std::string_view>;

// Accepts either decimal mark.
bool IsNumeric(std::string_view field);

// Returns '.' or ',', or UNKNOWN_DECIMAL_MARK. Every row must contain `columns`.
absl::StatusOr<char> FindDecimalMark(std::span<const TableRow> rows,
                                     std::span<const size_t> columns);

// For headerless rows of equal width. The first three non-empty columns are x, y and z; returns
// UNKNOWN_COLUMNS if one looks like a time or an index. The fourth is intensity only if the width
// and the values suggest it.
absl::StatusOr<Columns> InferColumns(std::span<const TableRow> rows, bool is_pts);

}  // namespace anyview
