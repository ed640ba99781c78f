#include <fmt/format.h>

#include "client/cli/report/detection_picture.h"
#include "client/cli/report/detection_report.h"
#include "client/cli/report/html.h"
#include "client/cli/report/plot.h"
#include "core/base/status_macros.h"

namespace anyview::cli {
namespace {

constexpr size_t kMaxDrawnErrorCount = 6;  // For each cause.
constexpr size_t kMaxCurvePointCount = 200;

// Indexed by MissCause.
constexpr auto kMissCauseExplanations = std::to_array<std::string_view>(
    {"At least half of the box's points are in no cluster: they were removed as ground.",
     "No cluster has two thirds of the box's clustered points.",
     "The cluster extends well beyond the box, or was matched to another box.",
     "The object was segmented, but its verdict is unknown or its cluster is too small.",
     "The object was segmented, but reported as another class.",
     "The class is correct, but the centre of the estimated box is outside the labelled one."});
static_assert(kMissCauseExplanations.size() == kMissCauseNames.size());

Plot MakePrecisionRecallPlot(const DetectionSummary& summary) {
  Plot plot{.x_label = "recall", .y_label = "precision"};
  for (const CategoryMetrics& category : summary.categories) {
    const std::vector<PrecisionRecallPoint>& curve = category.metrics.curve;
    if (curve.empty()) continue;
    Series series{.x = {0},
                  .y = {curve[0].precision},
                  .color_index = plot.series.size(),
                  .label = category.name};
    const size_t point_count = std::min(curve.size(), kMaxCurvePointCount);
    for (size_t i = 1; i <= point_count; ++i) {
      const PrecisionRecallPoint& point = curve[i * curve.size() / point_count - 1];
      series.x.insert(series.x.end(), {series.x.back(), point.recall});
      series.y.insert(series.y.end(), 2, point.precision);
    }
    plot.series.push_back(std::move(series));
  }
  return plot;
}

Plot MakeReliabilityPlot(const DetectionSummary& summary) {
  Series measured{.style = Series::Style::kMarked, .label = "measured"};
  for (const ReliabilityBin& bin : summary.reliability_bins) {
    measured.x.push_back(bin.mean_score);
    measured.y.push_back(bin.true_positive_fraction);
  }
  const Series diagonal{.x = {0, 1},
                        .y = {0, 1},
                        .color_index = 1,
                        .style = Series::Style::kDashed,
                        .label = "ideal"};
  return {.x_label = "detection_score",
          .y_label = "fraction of true positives",
          .series = {diagonal, measured}};
}

void AddDetectionSummary(const DetectionSummary& summary, const std::string& heading,
                         HtmlPage& page) {
  for (const Table& table : MakeDetectionTables(summary, heading)) page.AddTable(table);
  if (const Plot plot = MakePrecisionRecallPlot(summary); !plot.series.empty())
    page.AddFigure(plot.RenderSvg(), "Precision-recall curves. The area under each is its AP.");
  if (summary.calibration_error) {
    page.AddFigure(MakeReliabilityPlot(summary).RenderSvg(),
                   "Reliability diagram: " + DescribeCalibration(summary));
  }
}

void AddErrorFigure(const DetectionError& error, const AnalyzedSweep& analyzed, HtmlPage& page) {
  const auto& [sweep, findings] = analyzed;
  if (error.miss_cause) {
    const LabeledBox& labeled = sweep.info.boxes[error.object_index];
    page.AddFigure(RenderNeighborhoodSvg(analyzed, TransformBox(labeled.box, findings.scene.pose)),
                   fmt::format("{} at {:.0f} m, {:.0f} points, in {} ({})", labeled.label,
                               error.range, error.severity, sweep.info.name, labeled.source));
    return;
  }
  page.AddFigure(
      RenderNeighborhoodSvg(analyzed, findings.scene.clusters[error.object_index].estimated_box),
      fmt::format("{} at {:.0f} m, score {:.2f}, in {}",
                  findings.verdicts[error.object_index].label(), error.range, error.severity,
                  sweep.info.name));
}

}  // namespace

absl::StatusOr<std::string> RenderDetectionHtml(
    const std::string& title, const SweepEvaluation& evaluation, const ScoringOptions& options,
    const std::function<absl::StatusOr<AnalyzedSweep>(size_t index)>& analyze_sweep) {
  HtmlPage page(title);
  page.AddSection("By class", DescribeTargets(evaluation.class_matches.size(), options));
  AddDetectionSummary(evaluation.classes, "class", page);
  if (!evaluation.groups.categories.empty()) {
    page.AddSection("By group", "A detection may match a box of any class in its group.");
    AddDetectionSummary(evaluation.groups, "group", page);
  }
  page.AddSection("Worst cases",
                  fmt::format("By class: the misses with the most points, and the false positives "
                              "with the highest scores. {}",
                              kNeighborhoodLegend));
  const auto add_errors = [&](std::optional<MissCause> cause, const std::string& heading,
                              std::string_view explanation) -> absl::Status {
    const std::vector<DetectionError> errors =
        SelectWorstErrors(evaluation.class_matches, cause, kMaxDrawnErrorCount);
    if (!errors.empty()) page.AddSection(heading, explanation);
    for (const DetectionError& error : errors) {
      ASSIGN_OR_RETURN(const AnalyzedSweep analyzed, analyze_sweep(error.sweep_index));
      const size_t object_count =
          cause ? analyzed.sweep.info.boxes.size() : analyzed.findings.verdicts.size();
      if (error.object_index >= object_count)
        return absl::AbortedError(analyzed.sweep.info.name + " changed during the evaluation");
      AddErrorFigure(error, analyzed, page);
    }
    return absl::OkStatus();
  };
  for (size_t i = 0; i < kMissCauseNames.size(); ++i) {
    const auto cause = static_cast<MissCause>(i);
    RETURN_IF_ERROR(
        add_errors(cause, "Misses: " + FormatMissCause(cause), kMissCauseExplanations[i]));
  }
  RETURN_IF_ERROR(add_errors(std::nullopt, "False positives",
                             "No unmatched box of the reported class is at this position."));
  return page.Render();
}

}  // namespace anyview::cli
