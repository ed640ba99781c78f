#pragma once

#include <utility>

#include "core/anyview.h"
#include "core/simulate/street.h"
#include "tests/support/traffic.h"

namespace anyview {

inline Tracker CreateRoadTracker(Site site = {}, std::string_view checkpoint = {}) {
  return Tracker::Create(LoadBuiltInModel().value(), std::move(site), checkpoint).value();
}

// The first `count` sweeps of simulated traffic from a small sensor, at 10 Hz.
inline std::vector<Sweep> SimulateTrafficSweeps(int count) {
  const auto traffic = world::GenerateTraffic(MakeTrafficOptions(24, 1, count / 10.0), 1);
  std::vector<Sweep> sweeps(count);
  for (int i = 0; i < count; ++i)
    sweeps[i] = MakePosedSweep(world::RenderTraffic(*traffic, i / 10.0));
  return sweeps;
}

// Returns the track within 1.5 m of (x, y), or null.
inline const Track* FindTrackAt(const TrackUpdate& update, double x, double y) {
  const auto track = std::ranges::find_if(update.tracks, [&](const Track& t) {
    return std::hypot(t.estimated_box.centre.x - x, t.estimated_box.centre.y - y) < 1.5;
  });
  return track == update.tracks.end() ? nullptr : &*track;
}

}  // namespace anyview
