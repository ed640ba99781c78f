#include "client/cli/track_console.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/cli/console.h"
#include "client/cli/json.h"

namespace anyview::cli {
namespace {

Json MakeTrackLine(const InputSweep& input, const Track& track) {
  return {{"file", input.file},
          {"sweep", input.index},
          {"timestamp", input.sweep.timestamp},
          {"track_id", track.id},
          {"label", track.label},
          {"confidence", WidenToShortestDecimal(track.confidence)},
          {"detection_score", WidenToShortestDecimal(track.detection_score)},
          {"unknown", track.unknown},
          {"estimated_box", ToJson(track.estimated_box)},
          {"velocity", ToJson(track.velocity)}};
}

Json MakeEventLine(const TrackEvent& event) {
  Json line = {{"event", GetTypeName(event)},
               {"name", event.name},
               {"track_id", event.track_id},
               {"label", event.label},
               {"timestamp", event.timestamp}};
  if (event.type == TrackEvent::Type::kLineCrossed) {
    line["speed"] = event.speed;
    line["direction"] = GetDirectionName(event);
  } else if (event.type == TrackEvent::Type::kZoneExited) {
    line["dwell_seconds"] = event.dwell_seconds;
  }
  return line;
}

std::string DescribeEvent(const TrackEvent& event) {
  if (event.type == TrackEvent::Type::kZoneEntered) return fmt::format("entered {}", event.name);
  if (event.type == TrackEvent::Type::kZoneExited)
    return fmt::format("exited {} after {:.1f} s", event.name, event.dwell_seconds);
  return fmt::format(
      "crossed {} from {} at {:.1f} m/s", event.name,
      event.direction == TrackEvent::Direction::kLeftToRight ? "left to right" : "right to left",
      event.speed);
}

}  // namespace

void TrackConsole::PrintUpdate(const InputSweep& input, const TrackUpdate& update, double time) {
  PrintWarnings(input, update);
  if (json_) {
    for (const Track& track : update.tracks) PrintLine(SerializeJson(MakeTrackLine(input, track)));
  }
  for (const TrackEvent& event : update.events) {
    PrintLine(json_ ? SerializeJson(MakeEventLine(event))
                    : fmt::format("{:7.1f} s  {} {} {}", ComputeEventTime(event, update, time),
                                  event.label, event.track_id, DescribeEvent(event)));
  }
}

void TrackConsole::PrintWarnings(const InputSweep& input, const TrackUpdate& update) {
  // A condition is reported again only after this many sweeps without it.
  constexpr size_t kMinClearSweepCount = 20;
  const auto warn_if = [&](bool condition, std::string_view message) {
    if (!condition) return;
    const auto [last, is_first] = last_warning_indices_.try_emplace(message, input.index);
    if (is_first || input.index - last->second > kMinClearSweepCount)
      PrintDiagnostic(fmt::format("anyview: {}: warning: {}", input.Describe(), message));
    last->second = input.index;
  };
  warn_if(update.clock_jumped,
          "the clock jumped; the sweep is taken to follow the previous one at the usual interval");
  warn_if(std::ranges::any_of(update.sensors, &SensorStatus::blind),
          "the sensor is blind: it has few or no returns beyond 1 m");
  warn_if(std::ranges::any_of(update.sensors, &SensorStatus::out_of_level),
          "the sensor is out of level: its ground has tilted by over 2 degrees");
  warn_if(update.untracked_count > 0,
          "the site is at its limit of tracks, so some objects are not tracked");
}

void TrackConsole::PrintSummary(const TrackLog& log) const {
  PrintText(log.FormatTotals());
  for (const Table& table : {log.MakeLineTable(), log.MakeZoneTable()}) {
    if (table.size() == 1) continue;
    PrintText("");
    for (const std::string& line : FormatTable(table, 2)) PrintText(line);
  }
}

void TrackConsole::PrintText(std::string_view line) const {
  (json_ ? PrintDiagnostic : PrintLine)(line);
}

}  // namespace anyview::cli
