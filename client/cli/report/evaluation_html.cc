#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/cli/report/evaluation_report.h"
#include "client/cli/report/html.h"
#include "client/cli/report/plot.h"
#include "core/io/text.h"

namespace anyview::cli {
namespace {

using MetricGetter = std::optional<MetricEstimate> (*)(const EvaluationSummary&);

std::optional<MetricEstimate> GetAccuracy(const EvaluationSummary& summary) {
  return summary.accuracy;
}

std::optional<MetricEstimate> GetExplainedVariance(const EvaluationSummary& summary) {
  if (!summary.explained_variance) return std::nullopt;
  return MetricEstimate{*summary.explained_variance};
}

// Plots a metric in percent against the last swept option, with one series per setting of the
// other options. The plot has no series unless that option has several numeric values.
Plot MakeMetricPlot(const GridExperiment& experiment, const std::string& metric_name,
                    MetricGetter get_metric) {
  const std::string& option = experiment.trials.front().point.back().first;
  Plot plot{.x_label = option, .y_label = metric_name + ", %", .y_min = 100};
  for (const GridTrial& trial : experiment.trials) {
    const std::optional<double> x = ParseNumber(trial.point.back().second);
    const std::optional<MetricEstimate> metric = get_metric(trial.summary);
    // components=0 disables the PCA, so it is not on the curve over the component count.
    if (!x || *x < 0 || !metric || (option == "components" && *x == 0)) continue;
    const std::string label = FormatGridPoint({trial.point.begin(), trial.point.end() - 1});
    auto series = std::ranges::find(plot.series, label, &Series::label);
    if (series == plot.series.end()) {
      series = plot.series.insert(
          series,
          {.color_index = plot.series.size(), .style = Series::Style::kMarked, .label = label});
    }
    const auto index = std::ranges::upper_bound(series->x, *x) - series->x.begin();
    const double y = 100 * metric->mean;
    series->x.insert(series->x.begin() + index, *x);
    series->y.insert(series->y.begin() + index, y);
    series->band_half_width.insert(series->band_half_width.begin() + index,
                                   100 * metric->standard_deviation.value_or(0));
    plot.y_min = std::min(plot.y_min, std::max(0.0, 10 * std::floor(y / 10 - 0.1)));
  }
  std::erase_if(plot.series, [](const Series& series) { return series.x.size() < 2; });
  return plot;
}

void AddMetricPlots(const GridExperiment& experiment, HtmlPage& page) {
  if (experiment.trials.front().point.empty()) return;
  const auto is_varying = [](const Series& series) {
    return std::ranges::max(series.y) - std::ranges::min(series.y) > 1e-3;
  };
  const auto add_plot = [&](const std::string& name, MetricGetter getter, bool show_if_constant) {
    const Plot plot = MakeMetricPlot(experiment, name, getter);
    if (show_if_constant ? !plot.series.empty() : std::ranges::any_of(plot.series, is_varying))
      page.AddFigure(plot.RenderSvg(), fmt::format("The {} against {}.", name, plot.x_label));
  };
  add_plot("accuracy", GetAccuracy, /*show_if_constant=*/true);
  add_plot("explained variance", GetExplainedVariance, /*show_if_constant=*/false);
}

}  // namespace

std::string RenderEvaluationHtml(const std::string& dataset_path,
                                 std::span<const GridExperiment> experiments) {
  HtmlPage page("Evaluation on " + dataset_path);
  for (const GridExperiment& experiment : experiments) {
    const size_t repeat_count = experiment.trials.front().summary.repeat_count;
    page.AddSection(experiment.title,
                    repeat_count > 1
                        ? fmt::format("Means and standard deviations of {} runs.", repeat_count)
                        : "One run.");
    AddMetricPlots(experiment, page);
    page.AddTable(MakeTrialTable(experiment));
  }
  const GridTrial& best_trial =
      *std::ranges::max_element(experiments.front().trials, {},
                                [](const GridTrial& trial) { return trial.summary.accuracy.mean; });
  page.AddSection(
      "Confusion matrix",
      best_trial.point.empty()
          ? "Counts over all folds and runs."
          : fmt::format(
                "Counts over all folds and runs of the best setting in the first table: {}.",
                FormatGridPoint(best_trial.point)));
  page.AddTable(MakeConfusionTable(best_trial.summary));
  page.AddTable(MakeClassMetricsTable(best_trial.summary));
  return page.Render();
}

}  // namespace anyview::cli
