#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/cli/console.h"
#include "core/track/site.h"
#include "core/track/track.h"

namespace anyview::cli {

// What is known of a track in hindsight. Times are those of TrackLog::time.
struct TrackSummary {
  Track last;  // As last reported, when its class had the most evidence.
  size_t first_sweep = 0;
  size_t last_sweep = 0;
  double first_time = 0;
  double last_time = 0;
  size_t view_count = 0;           // The sweeps in which it was not coasting.
  double detection_score_sum = 0;  // Over those sweeps.
  Vec3 first_position;
  double distance = 0;  // The greatest from first_position, in metres.

  // Returns last.label, or "unknown".
  std::string GetDisplayLabel() const { return last.unknown ? "unknown" : last.label; }
};

// Accumulates the results of a run: a summary of each track, and the counts of the events.
class TrackLog {
 public:
  struct TimedEvent {
    double time = 0;
    TrackEvent event;
  };

  TrackLog(Site site, bool keeps_events) : site_(std::move(site)), keeps_events_(keeps_events) {}

  void Add(size_t sweep_index, const TrackUpdate& update);

  const Site& site() const { return site_; }
  size_t sweep_count() const { return sweep_count_; }
  // Of the latest sweep, in seconds from the first. It neither runs backwards nor follows a jump of
  // the clock.
  double time() const { return time_; }
  const std::map<uint64_t, TrackSummary>& tracks() const { return tracks_; }
  // Empty unless `keeps_events` is set.
  const std::vector<TimedEvent>& events() const { return events_; }

  // Returns one line with the numbers of sweeps and of tracks by class.
  std::string FormatTotals() const;
  // The first row is the header. Each line or zone of the site has at least one row.
  Table MakeLineTable() const;
  Table MakeZoneTable() const;
  std::string FormatEventsCsv() const;

 private:
  struct LineCounts {
    size_t left_to_right = 0;
    size_t right_to_left = 0;
  };
  struct ZoneCounts {
    size_t entered = 0;
    size_t exited = 0;
    double dwell_seconds = 0;
  };
  // By name, and then by label.
  template <typename Counts>
  using CountMap = std::map<std::string, std::map<std::string, Counts>>;

  void AdvanceTime(const TrackUpdate& update);
  void CountEvent(const TrackEvent& event);

  Site site_;
  bool keeps_events_;
  size_t sweep_count_ = 0;
  double time_ = 0;
  double last_timestamp_ = 0;
  double last_interval_ = 0.1;
  std::map<uint64_t, TrackSummary> tracks_;
  std::vector<TimedEvent> events_;
  CountMap<LineCounts> line_counts_;
  CountMap<ZoneCounts> zone_counts_;
};

// Returns "1 sweep" or "2 sweeps".
std::string FormatCountWithNoun(size_t count, std::string_view noun);

// Returns "3 car, 1 truck", or "none".
std::string FormatLabelCounts(const std::map<std::string, size_t>& counts);

// Converts the timestamp of an event of `update` to the scale of TrackLog::time.
double ComputeEventTime(const TrackEvent& event, const TrackUpdate& update, double update_time);

inline std::string_view GetTypeName(const TrackEvent& event) {
  return TrackEvent::kTypeNames[static_cast<size_t>(event.type)];
}

inline std::string_view GetDirectionName(const TrackEvent& event) {
  return TrackEvent::kDirectionNames[static_cast<size_t>(event.direction)];
}

}  // namespace anyview::cli
