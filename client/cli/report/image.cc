#include "client/cli/report/image.h"

#include <png.h>

#include <algorithm>
#include <cmath>

namespace anyview::cli {
namespace {

constexpr size_t kPanelWidth = 300;
constexpr size_t kPanelHeight = 190;

void DrawView(const PointCloud& view, size_t left, size_t top, Image& image) {
  if (view.points.empty()) return;
  const Vec3 center = ComputeBounds(view.points).centre();
  const Vec3 sensor = view.pose.value_or(Pose{}).position;
  const Vec3 line_of_sight = center - sensor;
  const Rotation camera(MakeQuaternionFromRollPitchYaw(
      0, Radians(8) - std::atan2(line_of_sight.z, std::hypot(line_of_sight.x, line_of_sight.y)),
      std::atan2(line_of_sight.y, line_of_sight.x) + Radians(10)));
  std::vector<Vec3> projected_points;  // x is the range; y and z are image coordinates.
  for (const Vec3& point : view.points) {
    const Vec3 p = camera.ApplyInverse(point - center);
    projected_points.push_back({Length(point - sensor), -p.y, -p.z});
  }
  std::ranges::sort(projected_points, std::greater(), &Vec3::x);
  const Bounds bounds = ComputeBounds(projected_points);
  const Vec3 size = bounds.size() + Vec3{1e-3, 1e-3, 1e-3};
  const double scale = 0.88 * std::min(kPanelWidth / size.y, kPanelHeight / size.z);
  for (const Vec3& p : projected_points) {
    const Vec3 offset = (p - bounds.centre()) * scale;
    const int64_t column = static_cast<int64_t>(left + kPanelWidth / 2) + std::lround(offset.y);
    const int64_t row = static_cast<int64_t>(top + kPanelHeight / 2) + std::lround(offset.z);
    for (int pixel_index = 0; pixel_index < 9; ++pixel_index)
      image.SetPixel(column + pixel_index % 3 - 1, row + pixel_index / 3 - 1,
                     SampleColormap(0.1 + 0.9 * (p.x - bounds.min.x) / size.x));
  }
}

}  // namespace

Color SampleColormap(double position) {
  constexpr std::array<std::array<double, 3>, 4> kColorStops = {
      {{250, 220, 50}, {70, 185, 110}, {35, 115, 160}, {45, 25, 95}}};
  const double scaled_position = std::clamp(position, 0.0, 0.9999) * (kColorStops.size() - 1);
  const auto stop = static_cast<size_t>(scaled_position);
  Color color{};
  for (size_t i = 0; i < color.size(); ++i) {
    color[i] = static_cast<uint8_t>(std::lerp(kColorStops[stop][i], kColorStops[stop + 1][i],
                                              scaled_position - static_cast<double>(stop)));
  }
  return color;
}

Image::Image(size_t width, size_t height)
    : width_(std::max<size_t>(width, 1)),
      height_(std::max<size_t>(height, 1)),
      pixels_(width_ * height_, {255, 255, 255}) {}

void Image::SetPixel(int64_t column, int64_t row, const Color& color) {
  if (static_cast<size_t>(column) < width_ && static_cast<size_t>(row) < height_)
    pixels_[row * width_ + column] = color;
}

std::string Image::EncodePng() const {
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = static_cast<png_uint_32>(width_),
                .height = static_cast<png_uint_32>(height_),
                .format = PNG_FORMAT_RGB};
  size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, 0);
  png_image_write_to_memory(&png, bytes.data(), &size, 0, pixels_.data(), 0, nullptr);
  bytes.resize(size);
  return bytes;
}

Image DrawViews(std::span<const PointCloud> views, size_t column_count) {
  Image image(column_count * kPanelWidth,
              (views.size() + column_count - 1) / column_count * kPanelHeight);
  for (size_t i = 0; i < views.size(); ++i)
    DrawView(views[i], i % column_count * kPanelWidth, i / column_count * kPanelHeight, image);
  return image;
}

}  // namespace anyview::cli
