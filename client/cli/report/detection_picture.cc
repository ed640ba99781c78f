#include "client/cli/report/detection_picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "client/cli/report/html.h"

namespace anyview::cli {
namespace {

// In CSS pixels.
constexpr int kNeighborhoodWidth = 380;
constexpr int kTopPanelHeight = 240;
constexpr int kSidePanelHeight = 140;

constexpr std::array kNeighborhoodClusterColors = {"#0072b2", "#e69f00", "#cc79a7", "#56b4e9",
                                                   "#5d3a9b", "#8c510a", "#000000"};
constexpr std::string_view kLabeledBoxColor = "#007a4d";
constexpr std::string_view kEstimatedBoxColor = "#d1240f";

using PanelPixel = std::pair<int, int>;

// An orthographic view that is centered on `focus`, whose length runs from left to right.
struct NeighborhoodPanel {
  Box focus;
  double pixels_per_meter = 0;
  bool is_side_view = false;

  int GetHeight() const { return is_side_view ? kSidePanelHeight : kTopPanelHeight; }

  PanelPixel Project(const Vec3& point) const {
    const Vec3 p = YawRotation(focus.heading).ApplyInverse(point - focus.centre) * pixels_per_meter;
    return {static_cast<int>(std::lround(kNeighborhoodWidth / 2.0 + p.x)),
            static_cast<int>(std::lround(GetHeight() / 2.0 - (is_side_view ? p.z : p.y)))};
  }

  // The side view omits what is in front of or behind `focus`.
  Box GetVisibleVolume() const {
    const double width =
        is_side_view ? focus.size.y + 2 * kMatchMargin : kTopPanelHeight / pixels_per_meter;
    return {focus.centre,
            {kNeighborhoodWidth / pixels_per_meter, width, kSidePanelHeight / pixels_per_meter},
            focus.heading};
  }
};

std::string RenderPanelPoints(const NeighborhoodPanel& panel, const AnalyzedSweep& analyzed) {
  const PointCloud& cloud = analyzed.sweep.cloud;
  const Scene& scene = analyzed.findings.scene;
  // 0 for no cluster, and otherwise the cluster's index plus 1.
  std::vector<size_t> cluster_numbers(cloud.size());
  for (size_t i = 0; i < scene.clusters.size(); ++i) {
    for (const uint32_t row : scene.clusters[i].rows) cluster_numbers[row] = i + 1;
  }
  const ScenePoints points(cloud, scene);
  const BoxTester visible(panel.GetVisibleVolume());
  std::map<size_t, std::set<PanelPixel>> pixels_by_cluster;
  for (size_t row = 0; row < cloud.size(); ++row) {
    if (IsReturn(cloud.points[row]) && visible.Contains(points[row]))
      pixels_by_cluster[cluster_numbers[row]].insert(panel.Project(points[row]));
  }
  std::string svg;
  for (const auto& [number, pixels] : pixels_by_cluster) {
    svg += fmt::format(
        R"(<path stroke="{}" stroke-width="2.5" stroke-linecap="round" d=")",
        number == 0 ? "#bbb"
                    : kNeighborhoodClusterColors[number % kNeighborhoodClusterColors.size()]);
    for (const auto& [x, y] : pixels) svg += fmt::format("M{} {}h0", x, y);
    svg += R"("/>)";
  }
  return svg;
}

// The top view has the labels: above labelled boxes, and below estimated ones.
std::string RenderPanelBox(const NeighborhoodPanel& panel, const Box& box, std::string_view color,
                           bool is_dashed, std::string_view label) {
  if (ComputeFootprintOverlap(box, panel.GetVisibleVolume()) == 0) return "";
  std::string outline;
  Bounds bounds;
  for (const Vec3& corner : box.Corners()) {
    for (const double z : {-box.size.z / 2, box.size.z / 2}) {
      const auto [x, y] = panel.Project(corner + Vec3{0, 0, z});
      bounds.Include({static_cast<double>(x), static_cast<double>(y), 0});
      outline += fmt::format("{}{} {}", outline.empty() ? 'M' : 'L', x, y);
    }
  }
  if (panel.is_side_view) {
    outline =
        fmt::format("M{0} {1}H{2}V{3}H{0}", bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y);
  }
  std::string svg = fmt::format(R"(<path d="{}Z" fill="none" stroke="{}"{}/>)", outline, color,
                                is_dashed ? R"( stroke-dasharray="4 3")" : "");
  if (panel.is_side_view || label.empty()) return svg;
  const double y = color == kLabeledBoxColor ? bounds.min.y - 4 : bounds.max.y + 13;
  return svg + fmt::format(R"(<text x="{:.0f}" y="{:.0f}" fill="{}">{}</text>)",
                           std::clamp(bounds.centre().x, 40.0, kNeighborhoodWidth - 40.0),
                           std::clamp(y, 13.0, kTopPanelHeight - 4.0), color, EscapeHtml(label));
}

std::string RenderNeighborhoodPanel(const NeighborhoodPanel& panel, const AnalyzedSweep& analyzed) {
  const auto& [scene, verdicts] = analyzed.findings;
  std::string svg =
      fmt::format(R"(<svg y="{}" width="{}" height="{}">)",
                  panel.is_side_view ? kTopPanelHeight : 0, kNeighborhoodWidth, panel.GetHeight());
  svg += RenderPanelPoints(panel, analyzed);
  for (size_t i = 0; i < scene.clusters.size(); ++i) {
    const Cluster& cluster = scene.clusters[i];
    const Verdict& verdict = verdicts[i];
    if (!HasDefaultMinPoints(cluster)) continue;
    if (verdict.unknown && ComputeFootprintOverlap(cluster.estimated_box, panel.focus) == 0)
      continue;
    svg += RenderPanelBox(panel, cluster.estimated_box, kEstimatedBoxColor, verdict.unknown,
                          verdict.unknown
                              ? std::string(GetUnknownReasonName(verdict.unknown_reason))
                              : fmt::format("{} {:.2f}", verdict.label(), cluster.detection_score));
  }
  for (const LabeledBox& labeled : analyzed.sweep.info.boxes) {
    svg += RenderPanelBox(panel, TransformBox(labeled.box, scene.pose), kLabeledBoxColor,
                          /*is_dashed=*/false, labeled.label);
  }
  return svg + R"(<rect width="100%" height="100%" fill="none" stroke="#999"/></svg>)";
}

}  // namespace

std::string RenderNeighborhoodSvg(const AnalyzedSweep& analyzed, const Box& focus) {
  const double pixels_per_meter =
      std::min({kNeighborhoodWidth / (focus.size.x + 4), kTopPanelHeight / (focus.size.y + 3),
                kSidePanelHeight / (focus.size.z + 1)});
  constexpr int kHeight = kTopPanelHeight + kSidePanelHeight;
  return fmt::format(
      R"(<svg role="img" aria-label="Top and side views" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-size="12" text-anchor="middle">)"
      R"(<style>svg svg text {{ stroke: #fff; stroke-width: 3px; paint-order: stroke }}</style>{2}{3})"
      R"(<path d="M10 {4}h{5:.1f}" stroke="#222" stroke-width="2"/><text x="10" y="{4}" dy="-5" text-anchor="start">1 m</text></svg>)",
      kNeighborhoodWidth, kHeight,
      RenderNeighborhoodPanel({focus, pixels_per_meter, false}, analyzed),
      RenderNeighborhoodPanel({focus, pixels_per_meter, true}, analyzed), kHeight - 8,
      pixels_per_meter);
}

}  // namespace anyview::cli
