#include "client/cli/track_log.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/io/csv.h"

namespace anyview::cli {
namespace {

// Appends a row for each label at each of `regions`, with the cells of `format_counts`.
template <typename Regions, typename Counts, typename Formatter>
Table AppendCountRows(Table table, const Regions& regions,
                      const std::map<std::string, std::map<std::string, Counts>>& counts_by_name,
                      Formatter format_counts) {
  const std::map<std::string, Counts> no_counts = {{"-", {}}};
  for (const auto& region : regions) {
    const auto entry = counts_by_name.find(region.name);
    for (const auto& [label, counts] : entry == counts_by_name.end() ? no_counts : entry->second) {
      std::vector<std::string>& row = table.emplace_back(format_counts(counts));
      row.insert(row.begin(), {region.name, label});
    }
  }
  return table;
}

}  // namespace

std::string FormatCountWithNoun(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string FormatLabelCounts(const std::map<std::string, size_t>& counts) {
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [label, count] : counts) parts.push_back(fmt::format("{} {}", count, label));
  return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, ", "));
}

double ComputeEventTime(const TrackEvent& event, const TrackUpdate& update, double update_time) {
  return std::clamp(update_time + (event.timestamp - update.timestamp), 0.0, update_time);
}

void TrackLog::Add(size_t sweep_index, const TrackUpdate& update) {
  AdvanceTime(update);
  for (const Track& track : update.tracks) {
    const auto [entry, is_new] = tracks_.try_emplace(track.id);
    TrackSummary& summary = entry->second;
    if (is_new) {
      summary.first_sweep = sweep_index;
      summary.first_time = time_;
      summary.first_position = track.estimated_box.centre;
    }
    summary.last = track;
    summary.last_sweep = sweep_index;
    summary.last_time = time_;
    if (track.coasting) continue;
    ++summary.view_count;
    summary.detection_score_sum += track.detection_score;
    summary.distance =
        std::max(summary.distance, Length(track.estimated_box.centre - summary.first_position));
  }
  for (const TrackEvent& event : update.events) {
    CountEvent(event);
    if (keeps_events_) events_.push_back({ComputeEventTime(event, update, time_), event});
  }
}

void TrackLog::AdvanceTime(const TrackUpdate& update) {
  const bool is_first = sweep_count_++ == 0;
  // With several sensors, a sweep can be as old as the previous one, or a little older.
  if (!is_first && !update.clock_jumped && update.timestamp <= last_timestamp_) return;
  if (!is_first) {
    if (!update.clock_jumped) last_interval_ = update.timestamp - last_timestamp_;
    time_ += last_interval_;
  }
  last_timestamp_ = update.timestamp;
}

void TrackLog::CountEvent(const TrackEvent& event) {
  if (event.type == TrackEvent::Type::kLineCrossed) {
    LineCounts& counts = line_counts_[event.name][event.label];
    ++(event.direction == TrackEvent::Direction::kLeftToRight ? counts.left_to_right
                                                              : counts.right_to_left);
    return;
  }
  ZoneCounts& counts = zone_counts_[event.name][event.label];
  ++(event.type == TrackEvent::Type::kZoneEntered ? counts.entered : counts.exited);
  counts.dwell_seconds += event.dwell_seconds;
}

std::string TrackLog::FormatTotals() const {
  std::map<std::string, size_t> counts;
  for (const auto& [id, summary] : tracks_) ++counts[summary.GetDisplayLabel()];
  return fmt::format("{} over {:.1f} s; tracks: {}", FormatCountWithNoun(sweep_count_, "sweep"),
                     time_, FormatLabelCounts(counts));
}

Table TrackLog::MakeLineTable() const {
  return AppendCountRows({{"line", "class", "left to right", "right to left"}}, site_.lines,
                         line_counts_, [](const LineCounts& counts) {
                           return std::vector{std::to_string(counts.left_to_right),
                                              std::to_string(counts.right_to_left)};
                         });
}

Table TrackLog::MakeZoneTable() const {
  return AppendCountRows({{"zone", "class", "entered", "exited", "mean dwell"}}, site_.zones,
                         zone_counts_, [](const ZoneCounts& counts) {
                           return std::vector{
                               std::to_string(counts.entered), std::to_string(counts.exited),
                               counts.exited == 0
                                   ? std::string("-")
                                   : fmt::format("{:.1f} s", counts.dwell_seconds / counts.exited)};
                         });
}

std::string TrackLog::FormatEventsCsv() const {
  std::string csv = "timestamp,event,name,track_id,label,direction,speed,dwell_seconds\n";
  for (const auto& [time, event] : events_) {
    const auto format_if = [&type = event.type](TrackEvent::Type expected_type, double value) {
      return type == expected_type ? fmt::format("{:.3f}", value) : "";
    };
    csv +=
        fmt::format("{:.3f},{},{},{},{},{},{},{}\n", event.timestamp, GetTypeName(event),
                    EscapeCsvCell(event.name), event.track_id, EscapeCsvCell(event.label),
                    GetDirectionName(event), format_if(TrackEvent::Type::kLineCrossed, event.speed),
                    format_if(TrackEvent::Type::kZoneExited, event.dwell_seconds));
  }
  return csv;
}

}  // namespace anyview::cli
