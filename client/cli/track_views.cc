#include "client/cli/track_views.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/sort.h"
#include "core/detect/region.h"

namespace anyview::cli {

std::optional<Box> MeasureVisibleBox(const TrackView& view, const PillarGrid& grid,
                                     const Vec3& sensor) {
  constexpr double kMinHeadingSpeed = 1;
  constexpr int kMaxHeadingErrorDegrees = 15;
  const double prior_heading = Length(view.velocity) >= kMinHeadingSpeed
                                   ? std::atan2(view.velocity.y, view.velocity.x)
                                   : view.box.heading;
  Box search_box = AddBoxTolerance(view.box);
  search_box.centre = search_box.centre - sensor;
  std::vector<Vec3> points;
  ForEachVoxelIn(grid, search_box, [&](uint32_t, uint32_t voxel) {
    points.push_back(grid.voxels()[voxel].position());
  });
  if (points.empty()) return std::nullopt;
  std::optional<Box> best;
  for (int degrees = -kMaxHeadingErrorDegrees; degrees <= kMaxHeadingErrorDegrees; degrees += 3) {
    const double heading = prior_heading + Radians(degrees);
    const YawRotation rotation(heading);
    Bounds bounds;
    for (const Vec3& point : points) bounds.Include(rotation.ApplyInverse(point));
    const Vec3 size = bounds.size();
    if (!best || size.x * size.y < best->size.x * best->size.y)
      best = Box{rotation(bounds.centre()) + sensor, size, heading};
  }
  return best;
}

void RefitBoxes(std::span<TrackView> views) {
  // Most views are partial, and a few include a neighbour.
  constexpr double kSizeQuantile = 0.85;
  constexpr double kMinSide = 0.3;
  std::vector<double> lengths;
  std::vector<double> widths;
  for (const TrackView& view : views) {
    if (!view.visible_box) continue;
    lengths.push_back(view.visible_box->size.x);
    widths.push_back(view.visible_box->size.y);
  }
  if (lengths.empty()) return;
  const double length = std::max(ComputeQuantile(lengths, kSizeQuantile), kMinSide);
  const double width = std::max(ComputeQuantile(widths, kSizeQuantile), kMinSide);
  const auto limit_shift = [](double shift, double side, double visible_side) {
    const double max_shift = std::max(side - visible_side, 0.0) / 2;
    return std::clamp(shift, -max_shift, max_shift);
  };
  for (TrackView& view : views) {
    if (!view.visible_box) continue;
    const auto& [center, size, heading] = *view.visible_box;
    const YawRotation rotation(heading);
    const Vec3 shift = rotation.ApplyInverse(view.box.centre - center);
    view.box = NormalizeBox({center + rotation({limit_shift(shift.x, length, size.x),
                                                limit_shift(shift.y, width, size.y), shift.z}),
                             {length, width, view.box.size.z},
                             heading});
  }
}

TrackBoxEstimate EstimateBoxAtTime(std::span<const TrackView> views, double time) {
  constexpr double kMarginPerSecond = 0.5;
  const auto next = std::ranges::lower_bound(views, time, {}, &TrackView::time);
  const TrackView& view = next == views.end() ? views.back() : *next;
  const double offset = time - view.time;
  if (offset == 0) return {view.box, true};
  Box box = view.box;
  if (next == views.begin() || next == views.end()) {
    box.centre = box.centre + view.velocity * offset;
    return {ExpandFootprint(box, kMarginPerSecond * std::abs(offset)), false};
  }
  const TrackView& previous = *(next - 1);
  const double gap = view.time - previous.time;
  box.centre = box.centre + (box.centre - previous.box.centre) * (offset / gap);
  return {box, gap <= kMaxViewGapSeconds};
}

}  // namespace anyview::cli
