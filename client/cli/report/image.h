#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/cloud/point_cloud.h"
#include "core/io/cloud/cloud_writer.h"

namespace anyview::cli {

// A viridis-like colormap: yellow at position 0, through green, to dark blue at 1.
Color SampleColormap(double position);

class Image {
 public:
  // Creates a white image of at least 1 x 1 pixels.
  Image(size_t width, size_t height);

  // The origin is the top left corner. Pixels outside the image are ignored.
  void SetPixel(int64_t column, int64_t row, const Color& color);

  std::string EncodePng() const;

 private:
  size_t width_;
  size_t height_;
  std::vector<Color> pixels_;
};

// Draws a grid of simulated views, colored by range. Each camera is offset a few degrees from its
// sensor, so that depth is visible.
Image DrawViews(std::span<const PointCloud> views, size_t column_count);

}  // namespace anyview::cli
