#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "core/cloud/mesh.h"
#include "core/cloud/pose.h"

namespace anyview {

// An orthographic depth image: the range of the nearest surface along parallel rays.
struct RangeImage {
  static constexpr float kNoHit = std::numeric_limits<float>::infinity();

  size_t width = 0;
  size_t height = 0;
  double pixel = 0;
  // The lower right corner in the sensor frame (x forward, y left, z up).
  double right = 0;
  double bottom = 0;
  std::vector<float> ranges;  // Row-major; rows run bottom to top, columns right to left.

  float at(size_t column, size_t row) const { return ranges[row * width + column]; }
};

// Z-buffer rasterization, with one ray through each pixel center along the x axis of `pose`.
// `pixel` is the pixel size in metres. The corner, width and height are multiples of `alignment`
// pixels. The caller must bound the mesh's size in pixels.
RangeImage RenderRangeImage(const Mesh& mesh, const Pose& pose, double pixel, size_t alignment = 1);

}  // namespace anyview
