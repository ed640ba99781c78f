#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/cli/report/html.h"
#include "client/cli/report/plot.h"
#include "client/cli/report/study_report.h"

namespace anyview::cli {
namespace {

using Style = Series::Style;

struct FeaturePlotter {
  std::string_view name;
  std::string x_label;
  const FeatureStudy& study;

  Plot MakePlot() const { return {x_label, "relative frequency"}; }

  Series MakeCurve(std::span<const float> values, size_t color_index, Style style,
                   const std::string& label = "") const {
    Series series{.y = {values.begin(), values.end()},
                  .color_index = color_index,
                  .style = style,
                  .label = label};
    for (size_t bin = 0; bin < values.size(); ++bin)
      series.x.push_back((static_cast<double>(bin) + 0.5) * study.bin_width);
    return series;
  }

  Series MakeBand(const HistogramTemplate& histogram_template, size_t color_index,
                  const std::string& label) const {
    Series series = MakeCurve(histogram_template.mean, color_index, Style::kLine, label);
    series.band_half_width.assign(histogram_template.standard_deviation.begin(),
                                  histogram_template.standard_deviation.end());
    return series;
  }
};

void AddExperiments(const Study& study, HtmlPage& page) {
  page.AddSection(
      "Accuracy",
      "Each step tests new views. Models are trained for each pixel size or range, without noise "
      "or subsampling. Lines are means over the objects. The tables give each object's count, in "
      "the order above, because noise can bias all predictions toward one class.");
  for (const Experiment& experiment : study.experiments) {
    Plot plot{experiment.variable, "correct (%)"};
    for (size_t d = 0; d < kClassifierNames.size(); ++d) {
      Series& series = plot.series.emplace_back(Series{
          .color_index = d, .style = Style::kMarked, .label = std::string(kClassifierNames[d])});
      for (const TrialResult& trial : experiment.trials) {
        series.x.push_back(trial.value);
        series.y.push_back(0);
        for (const size_t count : trial.correct_counts[d])
          series.y.back() += 100 * static_cast<double>(count) /
                             static_cast<double>(study.options.trials * study.objects.size());
      }
    }
    page.AddFigure(plot.RenderSvg(), "");
  }
  for (const Experiment& experiment : study.experiments)
    page.AddTable(MakeExperimentTable(experiment));
}

void AddRangeImages(const Study& study, HtmlPage& page) {
  page.AddSection("Range images",
                  "Orthographic depth images from the sensor's direction. Near is yellow and far "
                  "is dark blue; azimuth 0° faces +x.");
  for (const ObjectStudy& object : study.objects) {
    for (size_t i = 0; i < object.images.size(); ++i) {
      const RangeImage& image = object.images[i];
      Bounds depth;
      for (const float range : image.ranges) {
        if (range != RangeImage::kNoHit) depth.Include({range, 0, 0});
      }
      Image heat_map(image.width, image.height);
      for (size_t row = 0; row < image.height; ++row) {
        for (size_t column = 0; column < image.width; ++column) {
          if (image.at(column, row) == RangeImage::kNoHit) continue;
          heat_map.SetPixel(
              static_cast<int64_t>(image.width - 1 - column),
              static_cast<int64_t>(image.height - 1 - row),
              SampleColormap((image.at(column, row) - depth.min.x) / (depth.size().x + 1e-6)));
        }
      }
      const std::string caption = fmt::format("{}, {:g}°", object.name, ObjectStudy::kAzimuths[i]);
      page.AddFigure(MakeImageMarkup(heat_map,
                                     static_cast<double>(image.width) * image.pixel * 280 /
                                         Length(object.dimensions),
                                     caption),
                     caption);
    }
    page.AddLineBreak();
  }
}

void AddViews(const Study& study, std::span<const FeaturePlotter> features, HtmlPage& page) {
  page.AddSection("Histograms over views",
                  "One line for each of 37 views, from 0° to 180°. Less variation between the "
                  "lines means less dependence on the viewpoint.");
  for (size_t i = 0; i < study.objects.size(); ++i) {
    for (const FeaturePlotter& feature : features) {
      Plot plot = feature.MakePlot();
      for (const Histogram& view : feature.study.views[i])
        plot.series.push_back(feature.MakeCurve(view, i, Style::kFaint));
      page.AddFigure(plot.RenderSvg(), fmt::format("{}: {}", study.objects[i].name, feature.name));
    }
    page.AddLineBreak();
  }
}

void AddDivergences(const Study& study, std::span<const FeaturePlotter> features, HtmlPage& page) {
  page.AddSection("Jensen-Shannon divergence",
                  "Every view of one object (rows, 0° at the top) against every view of another "
                  "(columns), on a common logarithmic scale from yellow at 0.0001 or less to dark "
                  "blue at ln 2. A discriminative feature has low divergence within an object and "
                  "high divergence between objects.");
  for (const FeaturePlotter& feature : features) {
    for (const FeatureStudy::Comparison& comparison : feature.study.comparisons) {
      const auto size = static_cast<int64_t>(comparison.divergences.size());
      Image heat_map(size, size);
      for (int64_t cell = 0; cell < size * size; ++cell) {
        const double divergence = std::max(1e-4, comparison.divergences[cell / size][cell % size]);
        heat_map.SetPixel(
            cell % size, cell / size,
            SampleColormap(std::log(divergence / 1e-4) / std::log(std::numbers::ln2 / 1e-4)));
      }
      const std::string caption = fmt::format("{}: {} against {}, mean {:.4f}", feature.name,
                                              study.objects[comparison.a].name,
                                              study.objects[comparison.b].name, comparison.mean);
      page.AddFigure(MakeImageMarkup(heat_map, 222, caption), caption);
    }
    page.AddLineBreak();
  }
}

void AddTemplates(const Study& study, std::span<const FeaturePlotter> features, HtmlPage& page) {
  page.AddSection("Templates",
                  "The mean over the views with a band of one standard deviation, and each bin's "
                  "signal-to-noise ratio: the difference of two means divided by the sum of their "
                  "standard deviations. Above 1, the bands do not overlap.");
  for (const FeaturePlotter& feature : features) {
    Plot bands = feature.MakePlot();
    for (size_t i = 0; i < study.objects.size(); ++i)
      bands.series.push_back(
          feature.MakeBand(feature.study.templates[i], i, study.objects[i].name));
    page.AddFigure(bands.RenderSvg(), fmt::format("{} templates", feature.name));
    for (size_t a = 0; a + 1 < study.objects.size(); ++a) {
      Plot ratios{feature.x_label, "signal-to-noise ratio"};
      for (size_t b = a + 1; b < study.objects.size(); ++b) {
        ratios.series.push_back(feature.MakeCurve(feature.study.GetComparison(a, b).signal_to_noise,
                                                  b, Style::kLine,
                                                  "against " + study.objects[b].name));
      }
      page.AddFigure(ratios.RenderSvg(),
                     fmt::format("{}: {}", feature.name, study.objects[a].name));
    }
    page.AddLineBreak();
  }
}

void AddTestViews(const Study& study, const FeaturePlotter& separation, HtmlPage& page) {
  page.AddSection("Test views", "Views from random azimuths, as thin lines, over the templates.");
  for (size_t i = 0; i < study.objects.size(); ++i) {
    Plot plot = separation.MakePlot();
    const std::span views = study.objects[i].test_views;
    for (const Histogram& view : views.first(std::min<size_t>(views.size(), 100)))
      plot.series.push_back(separation.MakeCurve(view, i, Style::kFaint));
    for (size_t t = 0; t < study.objects.size(); ++t)
      plot.series.push_back(separation.MakeCurve(study.separation.templates[t].mean, t,
                                                 Style::kDashed, study.objects[t].name));
    page.AddFigure(plot.RenderSvg(), "views of " + study.objects[i].name);
  }
  page.AddSection("Sparse clouds",
                  fmt::format("One view, from {:g}°, subsampled 100 times to a Poisson number of "
                              "points with mean {:g}.",
                              ObjectStudy::kSubsampledAzimuth, ObjectStudy::kSubsampledPointCount));
  for (size_t i = 0; i < study.objects.size(); ++i) {
    Plot plot = separation.MakePlot();
    plot.series = {separation.MakeBand(study.objects[i].subsampled, i,
                                       "subsampled: mean and standard deviation"),
                   separation.MakeCurve(study.objects[i].dense, 6, Style::kDashed, "dense")};
    page.AddFigure(plot.RenderSvg(), study.objects[i].name);
  }
}

}  // namespace

std::string RenderStudyHtml(const Study& study) {
  std::string names;
  for (const ObjectStudy& object : study.objects)
    names += (names.empty() ? "" : ", ") + object.name;
  HtmlPage page("Viewpoint study: " + names);
  page.AddSection(
      "Baseline results",
      fmt::format(
          "The sensor is {}. Of {} views of each object from random azimuths, the table counts "
          "those classified correctly: by Watson's per-bin vote on separation histograms, by the "
          "minimum Jensen-Shannon divergence, and by anyview's default method.",
          FormatSensor(study.options.sensor), study.options.trials));
  page.AddTable(MakeBaselineTable(study));
  const std::array features = {
      FeaturePlotter{"separation", "separation (m)", study.separation},
      FeaturePlotter{"range", "range beyond the nearest point (m)", study.range}};
  AddExperiments(study, page);
  AddRangeImages(study, page);
  AddViews(study, features, page);
  AddDivergences(study, features, page);
  AddTemplates(study, features, page);
  AddTestViews(study, features[0], page);
  return page.Render();
}

}  // namespace anyview::cli
