#include "core/track/counting.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace anyview {
namespace {

// The width of the hysteresis. The centre of a longer box is less certain.
double ComputeHysteresisMargin(const Box& box) { return 0.25 + 0.08 * box.size.x; }

// A position relative to a line segment.
struct SegmentCoordinates {
  double along;  // 0 at its start and 1 at its end.
  double left;   // In metres.
  double length;
};

SegmentCoordinates ProjectOnSegment(const Point2& p, const Point2& start, const Point2& end) {
  const double dx = end.x - start.x;
  const double dy = end.y - start.y;
  const double length = std::sqrt(dx * dx + dy * dy) + 1e-12;
  return {((p.x - start.x) * dx + (p.y - start.y) * dy) / (length * length),
          ((p.y - start.y) * dx - (p.x - start.x) * dy) / length, length};
}

// Ray casting, with the even-odd rule.
bool IsInPolygon(const Point2& p, std::span<const Point2> polygon, const Bounds& bounds) {
  if (p.x < bounds.min.x || p.x > bounds.max.x || p.y < bounds.min.y || p.y > bounds.max.y)
    return false;
  bool is_inside = false;
  Point2 a = polygon.back();
  for (const Point2& b : polygon) {
    if ((a.y > p.y) != (b.y > p.y) && p.x < a.x + (b.x - a.x) * (p.y - a.y) / (b.y - a.y))
      is_inside = !is_inside;
    a = b;
  }
  return is_inside;
}

bool IsNearBoundary(const Point2& p, std::span<const Point2> polygon, double margin) {
  Point2 previous = polygon.back();
  return std::ranges::any_of(polygon, [&](const Point2& vertex) {
    const auto [along, left, length] = ProjectOnSegment(p, std::exchange(previous, vertex), vertex);
    const double beyond = (along - std::clamp(along, 0.0, 1.0)) * length;
    return length > 1e-9 && beyond * beyond + left * left < margin * margin;
  });
}

std::vector<Bounds> ComputeZoneBounds(std::span<const Zone> zones) {
  std::vector<Bounds> bounds(zones.size());
  for (size_t i = 0; i < zones.size(); ++i) {
    for (const Point2& vertex : zones[i].polygon) bounds[i].Include({vertex.x, vertex.y, 0});
  }
  return bounds;
}

}  // namespace

EventCounter::EventCounter(Site site)
    : site_(std::move(site)),
      zone_bounds_(ComputeZoneBounds(site_.zones)),
      mask_bounds_(ComputeZoneBounds(site_.masks)) {}

void EventCounter::Advance(const Box& box, double speed, double time, bool is_classified,
                           CountingState& state, std::vector<TrackEvent>& events) const {
  const Point2 position{box.centre.x, box.centre.y};

  AdvanceLines(box, speed, time, is_classified, state, events);
  AdvanceZones(position, ComputeHysteresisMargin(box), time, is_classified, state, events);
  state.position = position;
  state.time = time;
}

void EventCounter::AdvanceLines(const Box& box, double speed, double time, bool is_classified,
                                CountingState& state, std::vector<TrackEvent>& events) const {
  const Point2 position{box.centre.x, box.centre.y};
  for (uint32_t index = 0; index < site_.lines.size(); ++index) {
    const Line& line = site_.lines[index];
    const SegmentCoordinates from = ProjectOnSegment(state.position, line.start, line.end);
    const SegmentCoordinates to = ProjectOnSegment(position, line.start, line.end);
    if ((from.left > 0) == (to.left > 0)) continue;
    // A return to the first side cancels a crossing that is still pending.
    if (std::erase_if(state.crossings, [&](const auto& c) { return c.line == index; }) > 0)
      continue;
    const double fraction = from.left / (from.left - to.left);
    const double along = std::lerp(from.along, to.along, fraction);
    if (along >= 0 && along <= 1)
      state.crossings.push_back(
          {index, from.left > 0, std::lerp(state.time, time, fraction), speed});
  }
  if (!is_classified) return;
  std::erase_if(state.crossings, [&](const CountingState::Crossing& crossing) {
    const Line& line = site_.lines[crossing.line];
    if (std::abs(ProjectOnSegment(position, line.start, line.end).left) <
        ComputeHysteresisMargin(box))
      return false;
    events.push_back({.type = TrackEvent::Type::kLineCrossed,
                      .name = line.name,
                      .timestamp = crossing.time,
                      .direction = crossing.is_left_to_right ? TrackEvent::Direction::kLeftToRight
                                                             : TrackEvent::Direction::kRightToLeft,
                      .speed = crossing.speed});
    return true;
  });
}

void EventCounter::AdvanceZones(const Point2& position, double margin, double time,
                                bool is_classified, CountingState& state,
                                std::vector<TrackEvent>& events) const {
  for (uint32_t index = 0; index < site_.zones.size(); ++index) {
    const Zone& zone = site_.zones[index];
    const bool is_inside = IsInPolygon(position, zone.polygon, zone_bounds_[index]);
    auto visit = std::ranges::find(state.visits, index, &CountingState::Visit::zone);
    if (visit == state.visits.end()) {
      if (!is_inside) continue;
      visit = state.visits.insert(visit, {index, time});
    }
    if (is_classified && !std::exchange(visit->is_reported, true)) {
      events.push_back({.type = TrackEvent::Type::kZoneEntered,
                        .name = zone.name,
                        .timestamp = visit->entry_time});
    }
    if (is_inside || IsNearBoundary(position, zone.polygon, margin)) continue;
    if (visit->is_reported) events.push_back(MakeExitEvent(*visit, time));
    state.visits.erase(visit);
  }
}

void EventCounter::Finish(const CountingState& state, std::vector<TrackEvent>& events) const {
  for (const CountingState::Visit& visit : state.visits) {
    if (visit.is_reported) events.push_back(MakeExitEvent(visit, state.time));
  }
}

TrackEvent EventCounter::MakeExitEvent(const CountingState::Visit& visit, double time) const {
  return {.type = TrackEvent::Type::kZoneExited,
          .name = site_.zones[visit.zone].name,
          .timestamp = time,
          .dwell_seconds = std::max(0.0, time - visit.entry_time)};
}

bool EventCounter::IsMasked(const Vec3& position) const {
  for (size_t i = 0; i < site_.masks.size(); ++i) {
    if (IsInPolygon({position.x, position.y}, site_.masks[i].polygon, mask_bounds_[i])) return true;
  }
  return false;
}

}  // namespace anyview
