#pragma once

#include <cstdint>
#include <vector>

#include "core/cloud/vec3.h"
#include "core/track/site.h"
#include "core/track/track.h"

namespace anyview {

// One track's relation to the lines and zones of a site. Times are on the tracker's clock.
struct CountingState {
  // A crossing that has not been reported yet. A track has at most one for each line.
  struct Crossing {
    uint32_t line = 0;
    bool is_left_to_right = false;
    double time = 0;
    double speed = 0;
  };
  // A stay in a zone. A track has at most one for each zone.
  struct Visit {
    uint32_t zone = 0;
    double entry_time = 0;
    bool is_reported = false;
  };

  Point2 position;  // Where the track was last seen, and when.
  double time = 0;
  std::vector<Crossing> crossings;
  std::vector<Visit> visits;
};

// Turns the paths of tracks into events, with hysteresis. The events have a time on the tracker's
// clock as their timestamp, and no track id or label.
class EventCounter {
 public:
  // `site` is valid.
  explicit EventCounter(Site site);

  // Moves a track to `box`. A crossing is reported once the track is clear of the line, and an exit
  // once it is clear of the zone. Crossings and entries are held back until `is_classified`.
  void Advance(const Box& box, double speed, double time, bool is_classified, CountingState& state,
               std::vector<TrackEvent>& events) const;

  // The part of Advance that concerns lines. It does not move the track.
  void AdvanceLines(const Box& box, double speed, double time, bool is_classified,
                    CountingState& state, std::vector<TrackEvent>& events) const;

  // Reports the exits of a track that has ended.
  void Finish(const CountingState& state, std::vector<TrackEvent>& events) const;

  bool IsMasked(const Vec3& position) const;

  const Site& site() const { return site_; }

 private:
  void AdvanceZones(const Point2& position, double margin, double time, bool is_classified,
                    CountingState& state, std::vector<TrackEvent>& events) const;
  TrackEvent MakeExitEvent(const CountingState::Visit& visit, double time) const;

  Site site_;
  std::vector<Bounds> zone_bounds_;
  std::vector<Bounds> mask_bounds_;
};

}  // namespace anyview
