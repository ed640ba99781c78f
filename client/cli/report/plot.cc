#include "client/cli/report/plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "client/cli/report/html.h"

namespace anyview::cli {
namespace {

// The Okabe-Ito palette, which is distinguishable with color vision deficiency.
constexpr std::array kPalette = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                 "#e69f00", "#56b4e9", "#000000", "#999999"};
constexpr double kWidth = 380;
constexpr double kLeft = 56;
constexpr double kRight = kWidth - 14;
constexpr double kTop = 10;
constexpr double kBottom = 210;
constexpr double kLegendRowHeight = 16;

// A linear axis from `min`, with a tick step of 1, 2 or 5 times a power of 10.
struct Axis {
  Axis(double start, double end) : min(start) {
    const double extent = end - start;
    const double min_tick_step = std::max(extent, 1e-9) / 5;
    const double power = std::pow(10, std::floor(std::log10(min_tick_step)));
    for (const double factor : {10.0, 5.0, 2.0, 1.0}) {
      if (factor * power >= min_tick_step * 0.999) tick_step = factor * power;
    }
    tick_count = std::max(1, static_cast<int>(std::ceil(extent / tick_step - 1e-6)));
  }
  double Normalize(double value) const {
    return std::max(0.0, value - min) / (tick_step * tick_count);
  }
  double GetTickValue(int i) const { return min + i * tick_step; }

  double min;
  double tick_step = 1;
  int tick_count = 1;
};

struct PlotAxes {
  Axis x;
  Axis y;

  double MapX(double value) const { return kLeft + x.Normalize(value) * (kRight - kLeft); }
  double MapY(double value) const { return kBottom - y.Normalize(value) * (kBottom - kTop); }
  std::string FormatPoint(double x_value, double value) const {
    return fmt::format("{:.1f},{:.1f} ", MapX(x_value), MapY(value));
  }
};

std::string RenderGrid(const PlotAxes& axes) {
  std::string svg;
  for (int i = 0; i <= axes.y.tick_count; ++i) {
    svg += fmt::format(
        R"(<path d="M{0},{1:.1f}H{2}" stroke="#e3e3e3"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4:g}</text>)",
        kLeft, axes.MapY(axes.y.GetTickValue(i)), kRight, kLeft - 6, axes.y.GetTickValue(i));
  }
  for (int i = 0; i <= axes.x.tick_count; ++i) {
    svg += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{:g}</text>)",
                       axes.MapX(axes.x.GetTickValue(i)), kBottom + 16, axes.x.GetTickValue(i));
  }
  return svg;
}

std::string FormatStroke(const Series& series) {
  const bool faint = series.style == Series::Style::kFaint;
  return fmt::format(R"(fill="none" stroke="{}" stroke-width="{}" stroke-opacity="{}"{})",
                     kPalette[series.color_index % kPalette.size()], faint ? 0.7 : 1.8,
                     faint ? 0.3 : 1,
                     series.style == Series::Style::kDashed ? R"( stroke-dasharray="5 3")" : "");
}

std::string RenderSeries(const Series& series, const PlotAxes& axes) {
  const char* color = kPalette[series.color_index % kPalette.size()];
  std::string svg;
  std::string line;
  std::string upper;
  std::string lower;
  for (size_t i = 0; i < series.x.size(); ++i) {
    line += axes.FormatPoint(series.x[i], series.y[i]);
    if (series.style == Series::Style::kMarked) {
      svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5" fill="{}"/>)",
                         axes.MapX(series.x[i]), axes.MapY(series.y[i]), color);
    }
    if (series.band_half_width.empty()) continue;
    upper += axes.FormatPoint(series.x[i], series.y[i] + series.band_half_width[i]);
    lower.insert(0, axes.FormatPoint(series.x[i], series.y[i] - series.band_half_width[i]));
  }
  if (!upper.empty())
    svg += fmt::format(R"(<polygon points="{}{}" fill="{}" fill-opacity="0.2"/>)", upper, lower,
                       color);
  return svg + fmt::format(R"(<polyline points="{}" {}/>)", line, FormatStroke(series));
}

}  // namespace

std::string Plot::RenderSvg() const {
  double max_x = 0;
  double max_y = 0;
  for (const Series& s : series) {
    for (size_t i = 0; i < s.x.size(); ++i) {
      max_x = std::max(max_x, s.x[i]);
      max_y = std::max(max_y, s.y[i] + (s.band_half_width.empty() ? 0 : s.band_half_width[i]));
    }
  }
  const PlotAxes axes{Axis(0, max_x), Axis(y_min, max_y)};
  std::string body = RenderGrid(axes);
  body += fmt::format(
      R"svg(<text x="{}" y="{}" text-anchor="middle">{}</text><text transform="translate(12,{}) rotate(-90)" text-anchor="middle">{}</text>)svg",
      (kLeft + kRight) / 2, kBottom + 33, EscapeHtml(x_label), (kTop + kBottom) / 2,
      EscapeHtml(y_label));
  double bottom = kBottom + 36;
  for (const Series& s : series) {
    body += RenderSeries(s, axes);
    if (s.label.empty()) continue;
    bottom += kLegendRowHeight;
    body += fmt::format(R"(<path d="M{},{}h22" {}/><text x="{}" y="{}">{}</text>)", kLeft,
                        bottom - 4, FormatStroke(s), kLeft + 28, bottom, EscapeHtml(s.label));
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" font-family="sans-serif" font-size="12" fill="#333"><title>{2} against {3}</title><rect width="{0}" height="{1}" fill="#fff"/>{4}</svg>)",
      kWidth, bottom + 6, EscapeHtml(y_label), EscapeHtml(x_label), body);
}

}  // namespace anyview::cli
