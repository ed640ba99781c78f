#include <algorithm>
#include <array>
#include <limits>

#include "core/base/large_vector.h"
#include "core/base/status_macros.h"
#include "core/io/cloud/formats/readers.h"
#include "core/io/cloud/formats/table_layout.h"
#include "core/io/cloud/formats/table_sample.h"
#include "core/io/text.h"

namespace anyview {
namespace {

// A missing coordinate makes the point a no-return.
bool IsMissingValue(std::string_view field) {
  constexpr std::array<std::string_view, 6> kMissingValues = {"",     "na",   "n/a",
                                                              "#n/a", "null", "none"};
  return std::ranges::find(kMissingValues, ToLower(field)) != kMissingValues.end();
}

class TableReader {
 public:
  TableReader(const TableLayout& layout, bool is_pts) : layout_(layout), is_pts_(is_pts) {}

  absl::StatusOr<PointCloud> ReadPoints(std::string_view text) {
    const auto line_count = static_cast<size_t>(std::ranges::count(text, '\n')) + 1;
    ReserveWithHugePages(cloud_.points, std::min(line_count, text.size() / 6 + 1));
    LineReader lines(text);
    while (const std::optional<std::string_view> line = lines.ReadLine()) {
      SplitFields(*line, layout_.delimiter, fields_);
      if (lines.line_number() >= layout_.first_line && fields_.size() == layout_.width &&
          !IsComment(*line) && AddPoint())
        continue;
      RETURN_IF_ERROR(ParseIrregularLine(*line, lines));
    }
    if (declared_count_ && *declared_count_ > cloud_.size())
      return TruncatedFileError("points", *declared_count_, cloud_.size());
    if (declared_count_ && *declared_count_ < cloud_.size())
      return InvalidArgumentError("the file declares {} points, but contains {}", *declared_count_,
                                  cloud_.size());
    return std::move(cloud_);
  }

 private:
  std::optional<double> ParseCell(size_t column) const {
    if (const auto number = ParseLocalizedNumber(fields_[column], layout_.decimal_mark))
      return number;
    return IsMissingValue(fields_[column]) ? std::optional(std::numeric_limits<double>::quiet_NaN())
                                           : std::nullopt;
  }

  bool IsBlankRow() const {
    return std::ranges::all_of(fields_, [](std::string_view field) { return field.empty(); });
  }

  bool AddPoint() {
    const auto& [xyz, intensity] = layout_.columns;
    const std::optional<double> x = ParseCell(xyz[0]);
    const std::optional<double> y = ParseCell(xyz[1]);
    const std::optional<double> z = ParseCell(xyz[2]);
    const std::optional<double> intensity_value = intensity ? ParseCell(*intensity) : 0;
    if (!x || !y || !z || !intensity_value || IsBlankRow()) return false;
    cloud_.points.push_back({*x, *y, *z});
    if (intensity) cloud_.intensity.push_back(static_cast<float>(*intensity_value));
    return true;
  }

  // Handles a line that is not a numeric row of the expected width.
  absl::Status ParseIrregularLine(std::string_view line, const LineReader& lines) {
    if (IsBlankRow() || IsComment(line)) return absl::OkStatus();
    while (fields_.back().empty()) fields_.pop_back();
    if (const auto count = ParseUnsigned(fields_[0]); is_pts_ && count && fields_.size() == 1) {
      declared_count_ = declared_count_.value_or(0) + std::min<uint64_t>(*count, uint64_t{1} << 40);
      return absl::OkStatus();
    }
    // Skip titles, footers and the repeated headers of concatenated files.
    const auto number_count = std::ranges::count_if(fields_, IsNumeric);
    if (lines.line_number() < layout_.first_line || (number_count == 0 && fields_[0] != "-"))
      return absl::OkStatus();

    const size_t expected_count = layout_.width - layout_.trailing_empty_count;
    const bool is_last_line = TrimWhitespace(lines.remaining()).empty();
    if (fields_.size() < expected_count && is_last_line && IsNumeric(fields_[0])) {
      return InvalidArgumentError("the file is truncated: expected {} values on line {}, found {}",
                                  expected_count, lines.line_number(), fields_.size());
    }
    // Spreadsheets omit trailing empty cells, and a row may end with a text annotation.
    const auto extra_fields = std::span(fields_).subspan(std::min(expected_count, fields_.size()));
    const bool has_valid_width = layout_.delimiter == ' ' && fields_.size() < expected_count
                                     ? false
                                     : fields_.size() > std::ranges::max(layout_.columns.xyz) &&
                                           (extra_fields.empty() || !IsNumeric(extra_fields[0]) ||
                                            layout_.trailing_empty_count > 0);
    if (!has_valid_width) {
      return InvalidArgumentError("line {} has {} values, expected {}: '{}'", lines.line_number(),
                                  fields_.size(), expected_count, MakeExcerpt(line));
    }
    fields_.resize(layout_.width);
    if (AddPoint()) return absl::OkStatus();
    return MakeError(reason::kBadNumber,
                     "line {} has a value that is not a number with decimal mark '{}': '{}'",
                     lines.line_number(), layout_.decimal_mark, MakeExcerpt(line));
  }

  const TableLayout& layout_;
  bool is_pts_;  // In PTS, a line with one integer declares the next row count.
  std::optional<uint64_t> declared_count_;  // The sum of the declared counts.
  TableRow fields_;
  PointCloud cloud_;
};

absl::StatusOr<ShapeFile> ReadTable(const ReaderInput& input, bool is_pts) {
  ASSIGN_OR_RETURN(const TableLayout layout, FindTableLayout(input.bytes, input.options, is_pts));
  ASSIGN_OR_RETURN(PointCloud cloud, TableReader(layout, is_pts).ReadPoints(input.bytes));
  return ShapeFile{.shape = {.cloud = std::move(cloud)}, .units = layout.units};
}

}  // namespace

absl::StatusOr<ShapeFile> ReadDelimited(const ReaderInput& input) {
  return ReadTable(input, false);
}
absl::StatusOr<ShapeFile> ReadPts(const ReaderInput& input) { return ReadTable(input, true); }

}  // namespace anyview
