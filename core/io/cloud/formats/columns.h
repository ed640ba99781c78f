#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/cloud/records.h"

namespace anyview {

// The indices of the columns that hold coordinates and intensity.
struct Columns {
  std::array<size_t, 3> xyz = {0, 1, 2};
  std::optional<size_t> intensity;

  // Returns the largest index plus 1.
  size_t GetMinColumnCount() const;
};

// A header cell in lower case, without comment marks and quotes: "//X (mm)" is "x" in "mm".
struct ColumnName {
  explicit ColumnName(std::string_view text);

  std::string name;
  std::string unit;
};

// Matches `names` against those that common tools write. Returns nullopt unless x, y and z match.
std::optional<Columns> FindColumns(std::span<const std::string> names);

// For formats with named fields. Uses `names` if they include x, y and z, and otherwise
// `explicit_names`, which is ReadOptions::columns.
absl::StatusOr<Columns> SelectColumnsByName(std::span<const std::string> names,
                                            std::span<const std::string> explicit_names);

// For formats without field names. Uses `explicit_names` if it is not empty. Otherwise x, y and z
// come first, and the fourth of 4 or 5 columns is intensity; wider layouts have no convention.
absl::StatusOr<Columns> SelectColumnsByPosition(size_t column_count,
                                                std::span<const std::string> explicit_names);

// `kind` is 'i', 'u' or 'f', as in PCD and NumPy, and `size` is in bytes.
std::optional<ScalarType> FindScalarType(char kind, uint64_t size);

RecordLayout MakeRecordLayout(std::span<const Field> fields, const Columns& columns, size_t stride,
                              bool big_endian = false);

}  // namespace anyview
