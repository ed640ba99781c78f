#include "core/io/sequence/csv_sequence.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/base/status_macros.h"
#include "core/io/cloud/formats/table_sample.h"
#include "core/io/csv.h"
#include "core/io/files.h"
#include "core/io/reasons.h"
#include "core/io/sequence/box_conversion.h"

namespace anyview {
namespace {

constexpr std::string_view kSweepsFileName = "sweeps.csv";
constexpr std::string_view kBoxesFileName = "boxes.csv";

// In both tables, the path is column 0 and the numeric columns come last.
constexpr size_t kPathColumn = 0;
constexpr std::array<std::string_view, 3> kPathNames = {"path", "file", "filename"};

constexpr size_t kLabeledColumn = 1;
constexpr size_t kTimestampColumn = 2;
constexpr size_t kPositionColumn = 3;
constexpr size_t kOrientationColumn = 6;
constexpr std::array kSweepColumns = {CsvColumn{kPathNames, true},
                                      CsvColumn{{"labelled", "labeled"}},
                                      CsvColumn{{"timestamp"}},
                                      CsvColumn{{"x"}},
                                      CsvColumn{{"y"}},
                                      CsvColumn{{"z"}},
                                      CsvColumn{{"qx"}},
                                      CsvColumn{{"qy"}},
                                      CsvColumn{{"qz"}},
                                      CsvColumn{{"qw"}}};

constexpr size_t kLabelColumn = 1;
constexpr size_t kTrackColumn = 2;
constexpr size_t kPointCountColumn = 3;
constexpr size_t kCenterColumn = 4;
constexpr std::array kBoxColumns = {
    CsvColumn{kPathNames, true},      CsvColumn{{"label", "class", "category"}, true},
    CsvColumn{{"track", "track_id"}}, CsvColumn{{"point_count"}},
    CsvColumn{{"x"}, true},           CsvColumn{{"y"}, true},
    CsvColumn{{"z"}, true},           CsvColumn{{"length"}, true},
    CsvColumn{{"width"}, true},       CsvColumn{{"height"}, true},
    CsvColumn{{"yaw"}, true}};

// The current row of a table, with typed access to its cells.
struct SequenceRow {
  const CsvReader& reader;
  char decimal_mark;
  std::string source;

  absl::StatusOr<std::string> GetRequiredCell(size_t column) const {
    if (!reader.cell(column).empty()) return reader.cell(column);
    return InvalidArgumentError("the row has no {}", reader.column_name(column));
  }

  // Parses kCount adjacent columns as finite numbers.
  template <size_t kCount>
  absl::StatusOr<std::array<double, kCount>> ParseNumbers(size_t first_column) const {
    std::array<double, kCount> numbers{};
    for (size_t i = 0; i < kCount; ++i) {
      ASSIGN_OR_RETURN(const std::string cell, GetRequiredCell(first_column + i));
      numbers[i] = ParseLocalizedNumber(cell, decimal_mark).value_or(kInfinity);
      if (!std::isfinite(numbers[i])) {
        return InvalidArgumentError("{} must be a finite number, got '{}'",
                                    reader.column_name(first_column + i), MakeExcerpt(cell));
      }
    }
    return numbers;
  }
};

// Infers the decimal mark from the numeric cells. `reader` is a copy, so no rows are consumed.
absl::StatusOr<char> InferCsvDecimalMark(CsvReader reader, size_t first_column, size_t end_column,
                                         char explicit_mark) {
  constexpr size_t kSampleCellCount = 2000;
  std::vector<std::string> cells;
  bool has_comma = false;
  // Malformed rows are reported when the table is parsed.
  reader
      .ForEachRow([&] {
        for (size_t column = first_column; column < end_column; ++column) {
          const std::string& cell = reader.cell(column);
          if (cell.find_first_of(".,") != std::string::npos) cells.push_back(cell);
          has_comma |= cell.find(',') != std::string::npos;
        }
        return cells.size() < kSampleCellCount ? absl::OkStatus() : absl::CancelledError();
      })
      .IgnoreError();
  // The point files may use another decimal mark than the tables.
  if (!has_comma) return '.';
  std::vector<TableRow> rows;
  rows.reserve(cells.size());
  for (const std::string& cell : cells) rows.push_back({cell});
  const absl::StatusOr<char> mark = FindDecimalMark(rows, std::array<size_t, 1>{0});
  return mark.ok() || explicit_mark == 0 ? mark : explicit_mark;
}

// Calls parse_row(SequenceRow) for each row of the file at `path`, whose content is `bytes`.
template <typename RowParser>
absl::Status ParseSequenceTable(std::string_view bytes, const std::filesystem::path& path,
                                std::span<const CsvColumn> columns, size_t first_numeric_column,
                                const ReadOptions& options, RowParser parse_row) {
  const absl::Status status = [&]() -> absl::Status {
    std::string storage;
    ASSIGN_OR_RETURN(const std::string_view text, DecodeText(bytes, options.encoding, storage));
    ASSIGN_OR_RETURN(CsvReader reader, CsvReader::Create(text, columns));
    ASSIGN_OR_RETURN(
        const char decimal_mark,
        InferCsvDecimalMark(reader, first_numeric_column, columns.size(), options.decimal_mark));
    return reader.ForEachRow([&] {
      return parse_row(SequenceRow{
          reader, decimal_mark, fmt::format("{}: line {}", path.string(), reader.line_number())});
    });
  }();
  return status.ok() ? status : AnnotateStatus(path.string(), status);
}

// A pose is complete or absent. A table without quaternion columns gives translations.
absl::StatusOr<std::optional<Pose>> ParsePoseCells(const SequenceRow& row) {
  bool has_pose = false;
  bool has_orientation_column = false;
  for (size_t column = kPositionColumn; column < kSweepColumns.size(); ++column) {
    has_pose |= !row.reader.cell(column).empty();
    has_orientation_column |= column >= kOrientationColumn && row.reader.HasColumn(column);
  }
  if (!has_pose) return std::nullopt;
  ASSIGN_OR_RETURN(const auto position, row.ParseNumbers<3>(kPositionColumn));
  Pose pose{.position = {position[0], position[1], position[2]}};
  if (has_orientation_column) {
    ASSIGN_OR_RETURN(const auto q, row.ParseNumbers<4>(kOrientationColumn));
    pose.orientation = {q[0], q[1], q[2], q[3]};
  }
  RETURN_IF_ERROR(Validate(pose));
  return pose;
}

absl::StatusOr<bool> ParseLabeledCell(const std::string& cell, bool default_value) {
  const std::string value = ToLower(NormalizeIdentifierCell(cell));
  if (value.empty()) return default_value;
  if (value == "1" || value == "true" || value == "yes") return true;
  if (value == "0" || value == "false" || value == "no") return false;
  return InvalidArgumentError("labelled must be 0 or 1, got '{}'", MakeExcerpt(cell));
}

absl::StatusOr<SweepEntry> ParseSweepRow(const SequenceRow& row,
                                         const std::filesystem::path& directory, bool has_boxes) {
  ASSIGN_OR_RETURN(const std::string path, row.GetRequiredCell(kPathColumn));
  SweepEntry entry{.path = ResolveCsvPath(directory, path)};
  entry.info = {.name = entry.path.string(), .source = row.source};
  if (!row.reader.cell(kTimestampColumn).empty()) {
    ASSIGN_OR_RETURN(const auto timestamp, row.ParseNumbers<1>(kTimestampColumn));
    entry.info.timestamp = timestamp[0];
  }
  const absl::StatusOr<std::optional<Pose>> pose = ParsePoseCells(row);
  if (!pose.ok()) return AnnotateStatus("invalid pose", pose.status());
  entry.info.pose = *pose;
  ASSIGN_OR_RETURN(entry.info.is_labeled,
                   ParseLabeledCell(row.reader.cell(kLabeledColumn), has_boxes));
  return entry;
}

absl::StatusOr<std::optional<size_t>> ParsePointCountCell(const SequenceRow& row) {
  const std::string& cell = row.reader.cell(kPointCountColumn);
  if (cell.empty()) return std::nullopt;
  const double count = ParseLocalizedNumber(cell, row.decimal_mark).value_or(-1);
  if (count >= 0 && count <= UINT32_MAX && count == std::floor(count))
    return static_cast<size_t>(count);
  return InvalidArgumentError("point_count must be a non-negative 32-bit integer, got '{}'",
                              MakeExcerpt(cell));
}

absl::StatusOr<LabeledBox> ParseBoxRow(const SequenceRow& row) {
  ASSIGN_OR_RETURN(const std::string label, row.GetRequiredCell(kLabelColumn));
  ASSIGN_OR_RETURN(const auto n, row.ParseNumbers<7>(kCenterColumn));
  ASSIGN_OR_RETURN(const Box box, MakeCanonicalBox({n[0], n[1], n[2]}, {n[3], n[4], n[5]}, n[6]));
  ASSIGN_OR_RETURN(const std::optional<size_t> point_count, ParsePointCountCell(row));
  return LabeledBox{.label = NormalizeLabelCell(label),
                    .box = box,
                    .track = NormalizeIdentifierCell(row.reader.cell(kTrackColumn)),
                    .source = row.source,
                    .point_count = point_count};
}

absl::Status AddBoxes(std::string_view bytes, const std::filesystem::path& directory,
                      const ReadOptions& options, std::vector<SweepEntry>& entries) {
  // A file may be listed more than once, with different timestamps.
  std::map<std::string, std::vector<SweepInfo*>> sweeps_by_path;
  for (SweepEntry& entry : entries)
    sweeps_by_path[entry.path.lexically_normal()].push_back(&entry.info);
  std::map<std::string, LabeledBox> first_by_folded_label;
  return ParseSequenceTable(
      bytes, directory / kBoxesFileName, kBoxColumns, kCenterColumn, options,
      [&](const SequenceRow& row) -> absl::Status {
        ASSIGN_OR_RETURN(const std::string path, row.GetRequiredCell(kPathColumn));
        const auto sweeps = sweeps_by_path.find(ResolveCsvPath(directory, path).lexically_normal());
        if (sweeps == sweeps_by_path.end()) {
          return InvalidArgumentError("path '{}' is not listed in {}", MakeExcerpt(path),
                                      kSweepsFileName);
        }
        ASSIGN_OR_RETURN(const LabeledBox box, ParseBoxRow(row));
        const LabeledBox& first =
            first_by_folded_label.try_emplace(FoldCase(box.label), box).first->second;
        if (first.label != box.label) {
          return InvalidArgumentError("labels '{}' and '{}' ({}) differ only by case",
                                      MakeExcerpt(box.label), MakeExcerpt(first.label),
                                      first.source);
        }
        for (SweepInfo* sweep : sweeps->second) sweep->boxes.push_back(box);
        return absl::OkStatus();
      });
}

}  // namespace

bool IsCsvSequence(const std::filesystem::path& directory) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(directory / kSweepsFileName, ignored);
}

absl::StatusOr<std::vector<SweepEntry>> ParseCsvSequence(
    std::string_view sweeps_bytes, std::optional<std::string_view> boxes_bytes,
    const std::filesystem::path& directory, const ReadOptions& options) {
  const std::filesystem::path sweeps_path = directory / kSweepsFileName;
  std::vector<SweepEntry> entries;
  const auto add_sweep = [&](const SequenceRow& row) -> absl::Status {
    ASSIGN_OR_RETURN(SweepEntry entry, ParseSweepRow(row, directory, boxes_bytes.has_value()));
    entries.push_back(std::move(entry));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ParseSequenceTable(sweeps_bytes, sweeps_path, kSweepColumns, kTimestampColumn,
                                     options, add_sweep));
  if (entries.empty()) return InvalidArgumentError("{} has no rows", sweeps_path.string());
  if (boxes_bytes) RETURN_IF_ERROR(AddBoxes(*boxes_bytes, directory, options, entries));
  return entries;
}

absl::StatusOr<std::vector<SweepEntry>> ListCsvSequence(const std::filesystem::path& directory,
                                                        const ReadOptions& options) {
  const std::filesystem::path sweeps_path = directory / kSweepsFileName;
  const absl::StatusOr<MappedFile> sweeps = MappedFile::Open(sweeps_path);
  if (!sweeps.ok()) return AnnotateStatus(sweeps_path.string(), sweeps.status());
  const std::filesystem::path boxes_path = directory / kBoxesFileName;
  const absl::StatusOr<MappedFile> boxes = MappedFile::Open(boxes_path);
  std::error_code ignored;
  if (!boxes.ok() && std::filesystem::exists(std::filesystem::symlink_status(boxes_path, ignored)))
    return AnnotateStatus(boxes_path.string(), boxes.status());

  ASSIGN_OR_RETURN(
      std::vector<SweepEntry> entries,
      ParseCsvSequence(sweeps->view(), boxes.ok() ? std::optional(boxes->view()) : std::nullopt,
                       directory, options));
  for (const SweepEntry& entry : entries) {
    if (!std::filesystem::is_regular_file(entry.path, ignored)) {
      return absl::NotFoundError(
          fmt::format("{}: file {} does not exist", entry.info.source, entry.path.string()));
    }
  }
  return entries;
}

}  // namespace anyview
