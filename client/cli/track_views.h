#pragma once

#include <optional>
#include <span>

#include "core/cloud/box.h"
#include "core/detect/pillar_grid.h"

// The boxes of a track in hindsight, in the site's frame.
namespace anyview::cli {

// A track is interpolated with certainty through a gap of this many seconds.
inline constexpr double kMaxViewGapSeconds = 1;

// A sweep in which a track was not coasting.
struct TrackView {
  double time = 0;
  Box box;
  Vec3 velocity;
  std::optional<Box> visible_box;  // From MeasureVisibleBox.
};

// Returns the box of least area around the voxels in view.box, if there are any. Its size.x lies
// roughly along the motion, and may be the shorter side. The origin of `grid` is at `sensor`.
std::optional<Box> MeasureVisibleBox(const TrackView& view, const PillarGrid& grid,
                                     const Vec3& sensor);

// The detector estimates the size of a class that it knows. For an object of another class, this
// gives all boxes one length and width from the visible boxes, and keeps those inside them.
void RefitBoxes(std::span<TrackView> views);

struct TrackBoxEstimate {
  Box box;
  bool is_certain = false;
};

// Interpolates between `views`, which are in order of time and not empty. Outside them it
// extrapolates at constant velocity, with a growing margin and no certainty.
TrackBoxEstimate EstimateBoxAtTime(std::span<const TrackView> views, double time);

}  // namespace anyview::cli
