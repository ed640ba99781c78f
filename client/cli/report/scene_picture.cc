#include "client/cli/report/scene_picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/cli/report/text_renderer.h"
#include "core/base/sort.h"
#include "core/base/status_macros.h"

namespace anyview::cli {
namespace {

constexpr double kMaxSceneSidePixels = 2400;
constexpr double kMaxPixelsPerMeter = 60;
constexpr int64_t kSceneMarginPixels = 100;
// This fraction of the points may be beyond each edge, so that a few outliers do not set the scale.
constexpr double kOutlierFraction = 0.002;
constexpr int kClassifiedFontSize = 16;
constexpr int kUnknownFontSize = 12;

constexpr Color kBlack = {0, 0, 0};
constexpr Color kWhite = {255, 255, 255};
constexpr Color kBackgroundPointColor = {205, 205, 205};
constexpr Color kUnknownObjectColor = {110, 110, 110};
constexpr auto kClassColors = std::to_array<Color>({{200, 30, 45},
                                                    {20, 95, 200},
                                                    {15, 140, 60},
                                                    {225, 110, 0},
                                                    {135, 45, 180},
                                                    {0, 140, 150},
                                                    {205, 40, 150},
                                                    {130, 80, 30},
                                                    {120, 130, 0},
                                                    {25, 35, 110},
                                                    {120, 15, 50},
                                                    {10, 80, 60}});

bool IsClassified(const Findings& findings, size_t index) {
  return index < findings.verdicts.size() && !findings.verdicts[index].unknown;
}

// Depends on the label's rank in sorted order, so a class has the same color in every sweep.
Color GetObjectColor(const Findings& findings, size_t index) {
  if (!IsClassified(findings, index)) return kUnknownObjectColor;
  const Verdict& verdict = findings.verdicts[index];
  const auto rank = std::ranges::count_if(
      verdict.ranking, [&](const RankedClass& other) { return other.label < verdict.label(); });
  return kClassColors[rank % kClassColors.size()];
}

const Box& GetDrawnBox(const Findings& findings, size_t index) {
  const Cluster& cluster = findings.scene.clusters[index];
  return IsClassified(findings, index) ? cluster.estimated_box : cluster.box;
}

// The bounds of every object, the points except outliers, and the sensor.
Bounds ComputeSceneBounds(const PointCloud& leveled, const Findings& findings) {
  std::vector<double> x;
  std::vector<double> y;
  ForEachReturn(leveled, [&](size_t, const Vec3& p) {
    x.push_back(p.x);
    y.push_back(p.y);
  });
  Bounds bounds;
  if (!x.empty()) {
    for (const double quantile : {kOutlierFraction, 1 - kOutlierFraction})
      bounds.Include({ComputeQuantile(x, quantile), ComputeQuantile(y, quantile), 0});
  }
  for (size_t i = 0; i < findings.scene.clusters.size(); ++i) {
    for (const Vec3& corner : GetDrawnBox(findings, i).Corners()) bounds.Include(corner);
  }
  // In map coordinates, the pose's position is the map's origin and not the sensor.
  if (const Vec3& sensor = findings.scene.pose.position;
      bounds.empty() || Length(bounds.centre() - sensor) < 200)
    bounds.Include(sensor);
  return bounds;
}

struct Pixel {
  int64_t column = 0;
  int64_t row = 0;
};

struct PixelRectangle {
  Pixel top_left;
  int64_t width = 0;
  int64_t height = 0;

  bool Intersects(const PixelRectangle& other) const {
    return top_left.column <= other.top_left.column + other.width &&
           other.top_left.column <= top_left.column + width &&
           top_left.row <= other.top_left.row + other.height &&
           other.top_left.row <= top_left.row + height;
  }
};

// An orthographic top view.
class SceneCanvas {
 public:
  explicit SceneCanvas(const Bounds& bounds)
      : bounds_(bounds),
        pixels_per_meter_(
            std::min(kMaxPixelsPerMeter,
                     kMaxSceneSidePixels / std::max({bounds.size().x, bounds.size().y, 1.0}))),
        width_(ToPixels(bounds.size().x) + 2 * kSceneMarginPixels),
        height_(ToPixels(bounds.size().y) + 2 * kSceneMarginPixels),
        image_(width_, height_) {}

  void DrawPoint(const Vec3& point, const Color& color, int size) {
    FillRectangle({Project(point), size, size}, color);
  }

  void DrawFootprint(const Box& box, const Color& color, int thickness) {
    const std::array<Vec3, 4> corners = box.Corners();
    for (size_t i = 0; i < corners.size(); ++i)
      DrawLine(Project(corners[i]), Project(corners[(i + 1) % corners.size()]), color, thickness);
  }

  // Draws `words` in a row beside `box`, if possible without covering an earlier caption.
  void DrawCaption(const Box& box, std::span<const TextBitmap> words, const Color& foreground,
                   const Color& background) {
    int64_t width = 0;
    for (const TextBitmap& word : words) width += word.width;
    const PixelRectangle caption = PlaceCaption(box, width, words.front().height);
    const Pixel center = Project(box.centre);
    const auto [left, top] = caption.top_left;
    DrawLine(center,
             {std::clamp(center.column, left, left + width),
              std::clamp(center.row, top, top + caption.height)},
             background == kWhite ? foreground : background, 1);
    captions_.push_back(caption);
    Pixel position = caption.top_left;
    for (const TextBitmap& word : words) {
      DrawText(word, position, foreground, background);
      position.column += word.width;
    }
  }

  // The bar's length is 1, 2 or 5 times a power of ten, and at most a quarter of the width.
  void DrawScaleBar(TextRenderer& renderer) {
    const double max_length = static_cast<double>(width_) / 4 / pixels_per_meter_;
    double length = std::pow(10, std::floor(std::log10(max_length)));
    length *= max_length >= 5 * length ? 5 : max_length >= 2 * length ? 2 : 1;
    const TextBitmap text = renderer.Render(fmt::format("{:g} m", length), kClassifiedFontSize);
    const Pixel top_left{20, height_ - 44};
    DrawText(text, top_left, kBlack, kWhite);
    FillRectangle({{top_left.column, top_left.row + 22}, ToPixels(length), 4}, kBlack);
    captions_.push_back({top_left, std::max<int64_t>(ToPixels(length), text.width), 26});
  }

  Image ReleaseImage() && { return std::move(image_); }

 private:
  // Clamped, so that the coordinates of far outliers cannot overflow.
  int64_t ToPixels(double meters) const {
    return std::lround(std::clamp(meters * pixels_per_meter_, -1e5, 1e5));
  }

  Pixel Project(const Vec3& point) const {
    return {kSceneMarginPixels + ToPixels(point.x - bounds_.min.x),
            kSceneMarginPixels + ToPixels(bounds_.max.y - point.y)};
  }

  void FillRectangle(const PixelRectangle& rectangle, const Color& color) {
    for (int64_t y = 0; y < rectangle.height; ++y) {
      for (int64_t x = 0; x < rectangle.width; ++x)
        image_.SetPixel(rectangle.top_left.column + x, rectangle.top_left.row + y, color);
    }
  }

  void DrawLine(const Pixel& start, const Pixel& end, const Color& color, int thickness) {
    const int64_t dx = end.column - start.column;
    const int64_t dy = end.row - start.row;
    const int64_t step_count = std::max(std::abs(dx), std::abs(dy)) + 1;
    for (int64_t i = 0; i <= step_count; ++i) {
      const Pixel pixel{start.column + dx * i / step_count, start.row + dy * i / step_count};
      FillRectangle({pixel, thickness, thickness}, color);
    }
  }

  void DrawText(const TextBitmap& text, const Pixel& top_left, const Color& foreground,
                const Color& background) {
    for (int i = 0; i < text.width * text.height; ++i) {
      Color color{};
      for (size_t c = 0; c < color.size(); ++c)
        color[c] = background[c] + (foreground[c] - background[c]) * text.coverage[i] / 255;
      image_.SetPixel(top_left.column + i % text.width, top_left.row + i / text.width, color);
    }
  }

  // Greedy placement: tries above, below, right and left of the box, at increasing distances.
  PixelRectangle PlaceCaption(const Box& box, int64_t width, int64_t height) const {
    constexpr int kCandidateCount = 24;
    const Bounds footprint = ComputeBounds(box.Corners());
    const Pixel min = Project({footprint.min.x, footprint.max.y, 0});
    const Pixel max = Project({footprint.max.x, footprint.min.y, 0});
    const auto make_candidate = [&](int index) {
      const int64_t gap = 4 + index / 4 * (height + 2);
      const int64_t column = (min.column + max.column - width) / 2;
      const int64_t row = (min.row + max.row - height) / 2;
      const Pixel pixel = std::to_array<Pixel>({{column, min.row - gap - height},
                                                {column, max.row + gap},
                                                {max.column + gap, row},
                                                {min.column - gap - width, row}})[index % 4];
      return PixelRectangle{{std::max<int64_t>(0, std::min(pixel.column, width_ - width)),
                             std::clamp<int64_t>(pixel.row, 0, height_ - height)},
                            width,
                            height};
    };
    for (int i = 0; i < kCandidateCount; ++i) {
      const PixelRectangle candidate = make_candidate(i);
      const auto intersects = [&](const auto& other) { return candidate.Intersects(other); };
      if (std::ranges::none_of(captions_, intersects)) return candidate;
    }
    return make_candidate(0);
  }

  Bounds bounds_;
  double pixels_per_meter_;
  int64_t width_;
  int64_t height_;
  Image image_;
  std::vector<PixelRectangle> captions_;
};

// Classified objects come first, so that their captions get the nearest positions.
void DrawCaptions(const Findings& findings, TextRenderer& renderer, SceneCanvas& canvas) {
  for (const bool is_classified : {true, false}) {
    for (size_t i = 0; i < findings.scene.clusters.size(); ++i) {
      if (IsClassified(findings, i) != is_classified) continue;
      const Box& box = GetDrawnBox(findings, i);
      if (is_classified) {
        // Rendered separately, so that a right-to-left label does not move the number.
        const std::array words = {
            renderer.Render(fmt::format("{} ", i + 1), kClassifiedFontSize),
            renderer.Render(findings.verdicts[i].label(), kClassifiedFontSize)};
        canvas.DrawCaption(box, words, kWhite, GetObjectColor(findings, i));
      } else {
        const std::array words = {renderer.Render(std::to_string(i + 1), kUnknownFontSize)};
        canvas.DrawCaption(box, words, kUnknownObjectColor, kWhite);
      }
    }
  }
}

}  // namespace

std::vector<Color> ComputePointColors(size_t point_count, const Findings& findings) {
  std::vector<Color> colors(point_count, kBackgroundPointColor);
  for (size_t i = 0; i < findings.scene.clusters.size(); ++i) {
    const Color color = GetObjectColor(findings, i);
    for (const uint32_t row : findings.scene.clusters[i].rows) colors[row] = color;
  }
  return colors;
}

absl::StatusOr<Image> DrawScene(const PointCloud& sweep, const Findings& findings) {
  ASSIGN_OR_RETURN(TextRenderer renderer, TextRenderer::Create());
  const Scene& scene = findings.scene;
  const PointCloud leveled{.points = sweep.points, .origin = sweep.origin, .pose = scene.pose};
  const std::vector<Color> colors = ComputePointColors(sweep.size(), findings);
  SceneCanvas canvas(ComputeSceneBounds(leveled, findings));
  ForEachReturn(leveled,
                [&](size_t, const Vec3& p) { canvas.DrawPoint(p, kBackgroundPointColor, 1); });
  ForEachReturn(leveled, [&](size_t row, const Vec3& p) {
    if (colors[row] != kBackgroundPointColor) canvas.DrawPoint(p, colors[row], 2);
  });
  canvas.DrawFootprint({scene.pose.position, {0.4, 0.4, 0}, Radians(45)}, kBlack, 3);
  for (size_t i = 0; i < scene.clusters.size(); ++i) {
    canvas.DrawFootprint(GetDrawnBox(findings, i), GetObjectColor(findings, i),
                         IsClassified(findings, i) ? 2 : 1);
  }
  canvas.DrawScaleBar(renderer);
  DrawCaptions(findings, renderer, canvas);
  return std::move(canvas).ReleaseImage();
}

}  // namespace anyview::cli
