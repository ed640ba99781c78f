#include "client/cli/track_labels.h"

#include <array>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/detect/labeled_sweep.h"
#include "core/io/csv.h"
#include "core/io/files.h"

namespace anyview::cli {
namespace {

constexpr size_t kMaxLabelsFileBytes = size_t{256} << 20;

constexpr size_t kTrackIdColumn = 0;
constexpr size_t kTrackLabelColumn = 1;
constexpr size_t kFirstSweepColumn = 2;
constexpr std::array kDecisionColumns = {CsvColumn{{"track_id", "track", "track id"}, true},
                                         CsvColumn{{"label", "class", "category"}, true},
                                         CsvColumn{{"first_sweep"}}, CsvColumn{{"first_x"}},
                                         CsvColumn{{"first_y"}}};

// Returns nullopt for an empty cell.
absl::StatusOr<std::optional<double>> ParseOptionalNumberCell(const CsvReader& reader,
                                                              size_t column) {
  const std::string& cell = reader.cell(column);
  const std::optional<double> value = ParseNumber(NormalizeIdentifierCell(cell));
  if (value || cell.empty()) return value;
  return InvalidArgumentError("{} must be a number, got '{}'", reader.column_name(column),
                              MakeExcerpt(cell));
}

}  // namespace

std::string GetDefaultLabel(const TrackSummary& summary) {
  constexpr size_t kMinViewCount = 5;
  constexpr double kMinConfidence = 0.8;
  constexpr double kMinMeanDetectionScore = 0.5;
  const bool is_reliable =
      !summary.last.unknown && summary.view_count >= kMinViewCount &&
      2 * summary.view_count > summary.last_sweep - summary.first_sweep &&
      summary.last.confidence >= kMinConfidence &&
      summary.detection_score_sum >= kMinMeanDetectionScore * summary.view_count;
  return is_reliable ? summary.last.label : std::string(kIgnoreLabel);
}

std::string FormatTrackStart(const TrackSummary& summary) {
  return fmt::format("{},{:.2f},{:.2f}", summary.first_sweep, summary.first_position.x,
                     summary.first_position.y);
}

absl::StatusOr<TrackLabels> TrackLabels::Read(const std::string& path, const std::string& encoding,
                                              std::span<const std::string> class_labels) {
  TrackLabels labels;
  labels.path_ = path;
  const absl::Status status = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMaxLabelsFileBytes));
    std::string storage;
    ASSIGN_OR_RETURN(const std::string_view text, DecodeText(bytes, encoding, storage));
    return labels.Parse(text, class_labels);
  }();
  if (!status.ok()) return AnnotateStatus(path, status);
  return labels;
}

absl::Status TrackLabels::Parse(std::string_view text, std::span<const std::string> class_labels) {
  std::map<std::string, std::string> spellings = {{"unknown", std::string(kIgnoreLabel)}};
  for (const std::string_view label : {kIgnoreLabel, kClutterLabel})
    spellings.emplace(label, label);
  for (const std::string& label : class_labels) spellings.emplace(FoldCase(label), label);
  ASSIGN_OR_RETURN(CsvReader reader, CsvReader::Create(text, kDecisionColumns));
  return reader.ForEachRow([&]() -> absl::Status {
    const std::string cell = NormalizeLabelCell(reader.cell(kTrackLabelColumn));
    if (cell.empty()) return absl::OkStatus();
    const std::string& label = spellings.emplace(FoldCase(cell), cell).first->second;
    const std::string& id_cell = reader.cell(kTrackIdColumn);
    const std::optional<uint64_t> track_id = ParseUnsigned(NormalizeIdentifierCell(id_cell));
    if (!track_id) {
      return InvalidArgumentError("track_id must be a non-negative integer, got '{}'",
                                  MakeExcerpt(id_cell));
    }
    Decision decision{.label = label, .line_number = reader.line_number()};
    for (size_t i = 0; i < decision.start.size(); ++i) {
      ASSIGN_OR_RETURN(decision.start[i], ParseOptionalNumberCell(reader, kFirstSweepColumn + i));
    }
    const Decision& first = decisions_.emplace(*track_id, decision).first->second;
    if (first.label == label) return absl::OkStatus();
    return InvalidArgumentError("track {} has the label '{}', but '{}' in line {}", *track_id,
                                MakeExcerpt(label), MakeExcerpt(first.label), first.line_number);
  });
}

absl::Status TrackLabels::CheckMatches(const TrackLog& log) const {
  // A spreadsheet may round a position to whole metres.
  constexpr double kTolerance = 0.51;
  for (const auto& [id, decision] : decisions_) {
    const auto make_error = [&, line_number = decision.line_number](const std::string& mismatch) {
      return InvalidArgumentError(
          "{}: line {}: {}: labels apply only to the same inputs, options, model and masks", path_,
          line_number, mismatch);
    };
    const auto track = log.tracks().find(id);
    if (track == log.tracks().end()) return make_error(fmt::format("this run has no track {}", id));
    const TrackSummary& summary = track->second;
    const std::array start = {static_cast<double>(summary.first_sweep), summary.first_position.x,
                              summary.first_position.y};
    for (size_t i = 0; i < start.size(); ++i) {
      if (!decision.start[i] || std::abs(*decision.start[i] - start[i]) <= kTolerance) continue;
      return make_error(fmt::format("{} is {}, but {:.7g} for track {} of this run",
                                    kDecisionColumns[kFirstSweepColumn + i].names[0],
                                    *decision.start[i], start[i], id));
    }
  }
  return absl::OkStatus();
}

std::string TrackLabels::GetLabel(const TrackSummary& summary) const {
  const auto decision = decisions_.find(summary.last.id);
  return decision == decisions_.end() ? GetDefaultLabel(summary) : decision->second.label;
}

std::string TrackLabels::FormatTracksCsv(const TrackLog& log) const {
  std::string csv =
      "track_id,label,predicted_label,confidence,first_sweep,first_x,first_y,last_sweep,view_count,"
      "length,width,height,distance\n";
  for (const auto& [id, summary] : log.tracks()) {
    const Vec3& size = summary.last.estimated_box.size;
    csv += fmt::format("{},{},{},{:.3f},{},{},{},{:.2f},{:.2f},{:.2f},{:.2f}\n", id,
                       EscapeCsvCell(GetLabel(summary)), EscapeCsvCell(summary.GetDisplayLabel()),
                       summary.last.confidence, FormatTrackStart(summary), summary.last_sweep,
                       summary.view_count, size.x, size.y, size.z, summary.distance);
  }
  return csv;
}

}  // namespace anyview::cli
