#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace anyview::cli {

struct Series {
  enum class Style : uint8_t { kLine, kFaint, kDashed, kMarked };

  std::vector<double> x;
  std::vector<double> y;
  size_t color_index = 0;  // Into the palette, modulo its size.
  Style style = Style::kLine;
  std::string label;                    // Shown in the legend unless empty.
  std::vector<double> band_half_width;  // Empty, or one value per point.
};

// A line chart whose x axis starts at zero.
struct Plot {
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;
  double y_min = 0;

  // Returns an <svg> element. Labels are escaped.
  std::string RenderSvg() const;
};

}  // namespace anyview::cli
