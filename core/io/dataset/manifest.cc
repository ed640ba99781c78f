#include <array>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/csv.h"
#include "core/io/dataset/dataset.h"
#include "core/io/text.h"

namespace anyview {
namespace {

enum ManifestColumn : uint8_t { kPath, kLabel, kSplit, kFold, kUnits, kUp, kSensor };

// Indexed by ManifestColumn.
constexpr std::array kManifestColumns = {CsvColumn{{"path", "file", "filename"}, true},
                                         CsvColumn{{"label", "class", "category"}, true},
                                         CsvColumn{{"split"}},
                                         CsvColumn{{"fold"}},
                                         CsvColumn{{"units", "unit"}},
                                         CsvColumn{{"up"}},
                                         CsvColumn{{"sensor"}}};

template <typename T>
absl::StatusOr<std::optional<T>> ParseOptionalCell(const std::string& cell,
                                                   absl::StatusOr<T> (*parse)(std::string_view)) {
  if (cell.empty()) return std::optional<T>();
  ASSIGN_OR_RETURN(const T value, parse(cell));
  return std::optional(value);
}

absl::StatusOr<DatasetEntry> ParseManifestRow(const CsvReader& row,
                                              const std::filesystem::path& directory) {
  for (const ManifestColumn column : {kPath, kLabel}) {
    if (row.cell(column).empty())
      return InvalidArgumentError("the row has no {}", kManifestColumns[column].names[0]);
  }
  DatasetEntry entry{.path = ResolveCsvPath(directory, row.cell(kPath)),
                     .label = NormalizeLabelCell(row.cell(kLabel)),
                     .fold = NormalizeIdentifierCell(row.cell(kFold))};
  if (!row.cell(kSplit).empty()) {
    const std::optional<Split> split = ParseSplit(row.cell(kSplit));
    if (!split) {
      return InvalidArgumentError("split must be train, validation or test, got '{}'",
                                  MakeExcerpt(row.cell(kSplit)));
    }
    entry.split = *split;
  }
  ASSIGN_OR_RETURN(entry.unit, ParseOptionalCell(row.cell(kUnits), ParseUnit));
  ASSIGN_OR_RETURN(entry.up, ParseOptionalCell(row.cell(kUp), ParseUpAxis));
  ASSIGN_OR_RETURN(entry.sensor, ParseOptionalCell(row.cell(kSensor), ParsePosition));
  return entry;
}

}  // namespace

absl::StatusOr<std::vector<DatasetEntry>> ParseManifest(std::string_view text,
                                                        const std::filesystem::path& directory) {
  absl::StatusOr<CsvReader> reader = CsvReader::Create(text, kManifestColumns);
  if (!reader.ok()) {
    return AnnotateStatus("expected a directory of class directories or a CSV manifest",
                          reader.status());
  }
  std::vector<DatasetEntry> entries;
  RETURN_IF_ERROR(reader->ForEachRow([&]() -> absl::Status {
    ASSIGN_OR_RETURN(DatasetEntry entry, ParseManifestRow(*reader, directory));
    entries.push_back(std::move(entry));
    return absl::OkStatus();
  }));
  if (entries.empty()) return InvalidArgumentError("the manifest has no rows");
  return entries;
}

}  // namespace anyview
