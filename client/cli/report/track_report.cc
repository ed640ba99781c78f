#include "client/cli/report/track_report.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <tuple>

#include "client/cli/report/track_points.h"
#include "core/base/random.h"
#include "wire/site_json.h"

namespace anyview::cli {

// Defined by track_page/bundle.cmake.
const char* GetTrackPageTemplate();

namespace {

constexpr size_t kMaxFrameCount = 1024;
constexpr size_t kMaxTotalFrameBytes = size_t{9} << 20;
constexpr size_t kMaxListedTrackCount = 2000;
constexpr size_t kMaxTotalPathSampleCount = 100000;
constexpr size_t kMaxTimeBinCount = 60;
constexpr uint32_t kThumbnailPointCountCap = 500;

int64_t ToMilliseconds(double seconds) { return std::llround(1000 * seconds); }
int64_t ToCentimeters(double meters) { return std::llround(100 * meters); }

// Returns the shortest round duration, in seconds, that covers `duration` in kMaxTimeBinCount bins.
double ChooseBinSeconds(double duration) {
  double seconds = 0;
  for (const double round_seconds : {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600}) {
    seconds = round_seconds;
    if (duration < seconds * kMaxTimeBinCount) break;
  }
  while (duration >= seconds * kMaxTimeBinCount) seconds *= 2;
  return seconds;
}

Json MakeChartsJson(const TrackLog& log) {
  const double bin_seconds = ChooseBinSeconds(log.time());
  const auto get_bin = [&](double time) { return static_cast<size_t>(time / bin_seconds); };
  // Counts by bin, for each label.
  using Chart = std::map<std::string, std::map<size_t, size_t>>;
  Chart presence;
  for (const auto& [id, summary] : log.tracks()) {
    for (size_t bin = get_bin(summary.first_time); bin <= get_bin(summary.last_time); ++bin)
      ++presence[summary.GetDisplayLabel()][bin];
  }
  std::map<std::string, Chart> crossings;
  std::map<std::string, Chart> entries;
  for (const auto& [time, event] : log.events()) {
    if (event.type == TrackEvent::Type::kZoneExited) continue;
    auto& charts = event.type == TrackEvent::Type::kLineCrossed ? crossings : entries;
    ++charts[event.name][event.label][get_bin(time)];
  }
  Json charts = Json::array();
  const auto add_chart = [&](const std::string& title, const Chart& chart) {
    Json series = Json::array();
    for (const auto& [label, counts] : chart)
      series.push_back({{"label", label}, {"counts", counts}});
    charts.push_back({{"title", title}, {"series", std::move(series)}});
  };
  for (const Line& line : log.site().lines)
    add_chart("Crossings: " + line.name, crossings[line.name]);
  for (const Zone& zone : log.site().zones) add_chart("Entries: " + zone.name, entries[zone.name]);
  add_chart("Active tracks", presence);
  return {{"binDuration", ToMilliseconds(bin_seconds)}, {"charts", std::move(charts)}};
}

std::string MakeReportTitle(std::span<const std::string> inputs) {
  // The page is shared with others, so it does not reveal the directories above the input.
  const std::filesystem::path path = std::filesystem::path(inputs[0]).lexically_normal();
  const std::string name = (path.has_filename() ? path : path.parent_path()).filename();
  return inputs.size() == 1 ? name : fmt::format("{} and {} more", name, inputs.size() - 1);
}

}  // namespace

void TrackReport::Add(const InputSweep& input, const TrackUpdate& update) {
  if (update.sensors.empty()) return;
  std::optional<LeveledSweep> leveled;
  const auto get_leveled = [&]() -> const LeveledSweep& {
    return leveled ? *leveled : leveled.emplace(input.Level(update.sensors[0].pose));
  };
  frames_.Add([&] {
    return Frame{log_.time(), input.index, get_leveled().sensor, update.sensors[0].fixed,
                 EncodeTopView(get_leveled())};
  });
  for (const Track& track : update.tracks) {
    ListedTrack& listed = tracks_[track.id];
    listed.path.Add([&] {
      return PathSample{log_.time(), track.estimated_box,
                        static_cast<float>(Length(track.velocity)), track.coasting,
                        log_.sweep_count()};
    });
    // The thumbnail is the view with the most points, to within 25%. Beyond the cap, a nearer view
    // would add little, and is often cut off by the field of view.
    const uint32_t point_count = std::min(track.point_count, kThumbnailPointCountCap);
    if (4 * point_count <= 5 * listed.thumbnail_point_count) continue;
    listed.thumbnail = EncodeThumbnail(get_leveled(), track.estimated_box);
    listed.thumbnail_point_count = point_count;
    listed.thumbnail_time = log_.time();
  }
  LimitFrames();
  LimitTracks(input.index);
  LimitPaths();
}

void TrackReport::LimitFrames() {
  size_t byte_count = 0;
  for (const Frame& frame : frames_.elements()) byte_count += frame.points.size();
  if (byte_count > kMaxTotalFrameBytes || frames_.elements().size() > kMaxFrameCount)
    frames_.DoubleStride();
}

// Once there are too many tracks, removes a tenth: first those that have ended, have no decision
// and have few views. Ties are broken by a hash, so that all times stay represented.
void TrackReport::LimitTracks(size_t sweep_index) {
  if (tracks_.size() <= kMaxListedTrackCount) return;
  std::vector<std::tuple<bool, bool, size_t, uint64_t, uint64_t>> priorities;
  priorities.reserve(tracks_.size());
  for (const auto& [id, track] : tracks_) {
    const TrackSummary& summary = log_.tracks().at(id);
    priorities.emplace_back(summary.last_sweep == sweep_index, labels_.HasDecision(id),
                            summary.view_count, MixBits(id), id);
  }
  std::ranges::sort(priorities);
  priorities.resize(tracks_.size() - kMaxListedTrackCount * 9 / 10);
  for (const auto& priority : priorities) tracks_.erase(std::get<4>(priority));
}

// Decimates the longest paths first, so that short tracks stay smooth in a long recording.
void TrackReport::LimitPaths() {
  size_t total_count = 0;
  size_t max_count = 0;
  for (const auto& [id, track] : tracks_) {
    total_count += track.path.elements().size();
    max_count = std::max(max_count, track.path.elements().size());
  }
  if (total_count <= kMaxTotalPathSampleCount) return;
  for (auto& [id, track] : tracks_) {
    if (2 * track.path.elements().size() > max_count) track.path.DoubleStride();
  }
  LimitPaths();
}

Json TrackReport::MakeTrackJson(uint64_t id, const ListedTrack& track) const {
  const TrackSummary& summary = log_.tracks().at(id);
  const Track& last = summary.last;
  std::vector<PathSample> samples = track.path.elements();
  if (samples.back().time < summary.last_time) {
    samples.push_back({summary.last_time, last.estimated_box,
                       static_cast<float>(Length(last.velocity)), last.coasting,
                       samples.back().sweep_count});
  }
  std::vector<int64_t> path;
  std::array<int64_t, 7> previous{};
  size_t previous_sweep_count = samples[0].sweep_count;
  for (const auto& [time, box, speed, coasting, sweep_count] : samples) {
    const std::array<int64_t, 7> values = {
        ToMilliseconds(time),      ToCentimeters(box.centre.x), ToCentimeters(box.centre.y),
        ToCentimeters(box.size.x), ToCentimeters(box.size.y),   std::lround(Degrees(box.heading)),
        ToCentimeters(speed)};
    for (size_t i = 0; i < values.size(); ++i) path.push_back(values[i] - previous[i]);
    const bool follows_gap = sweep_count - previous_sweep_count >= 2 * track.path.stride();
    path.push_back((coasting ? 1 : 0) + (follows_gap ? 2 : 0));
    previous_sweep_count = sweep_count;
    previous = values;
  }
  const Vec3& size = last.estimated_box.size;
  return {{"id", id},
          {"predictedLabel", summary.GetDisplayLabel()},
          {"defaultLabel", GetDefaultLabel(summary)},
          {"confidence", std::lround(100 * last.confidence)},
          {"start", FormatTrackStart(summary)},
          {"viewCount", summary.view_count},
          {"size", {ToCentimeters(size.x), ToCentimeters(size.y), ToCentimeters(size.z)}},
          {"distance", std::lround(summary.distance)},
          {"thumbnail", absl::Base64Escape(track.thumbnail)},
          {"thumbnailTime", ToMilliseconds(std::max(track.thumbnail_time, samples.front().time))},
          {"path", path}};
}

std::string TrackReport::Render(std::span<const std::string> inputs, const std::string& model_name,
                                std::span<const std::string> class_labels) const {
  Json frames = Json::array();
  for (const Frame& frame : frames_.elements()) {
    frames.push_back({{"time", ToMilliseconds(frame.time)},
                      {"sweep", frame.sweep_index},
                      {"x", frame.sensor.x},
                      {"y", frame.sensor.y},
                      {"fixed", frame.is_sensor_fixed},
                      {"points", absl::Base64Escape(frame.points)}});
  }
  Json tracks = Json::array();
  for (const auto& [id, track] : tracks_) tracks.push_back(MakeTrackJson(id, track));
  Json decisions = Json::array();
  for (const auto& [id, summary] : log_.tracks()) {
    const std::string label = labels_.GetLabel(summary);
    if (label != GetDefaultLabel(summary))
      decisions.push_back({{"id", id}, {"label", label}, {"start", FormatTrackStart(summary)}});
  }
  const Json report = {{"title", MakeReportTitle(inputs)},
                       {"model", model_name},
                       {"classes", std::vector(class_labels.begin(), class_labels.end())},
                       {"sweepCount", log_.sweep_count()},
                       {"trackCount", log_.tracks().size()},
                       {"duration", ToMilliseconds(log_.time())},
                       {"frameStride", frames_.stride()},
                       {"site", FormatSiteJson(log_.site())},
                       {"tables", Json::array({log_.MakeLineTable(), log_.MakeZoneTable()})},
                       {"timeline", MakeChartsJson(log_)},
                       {"decisions", std::move(decisions)},
                       {"tracks", std::move(tracks)},
                       {"frames", std::move(frames)}};
  // In JSON, '<' occurs only in strings. Without it, no text can end the <script> element.
  const std::string json = absl::StrReplaceAll(SerializeJson(report), {{"<", "\\u003c"}});
  return absl::StrReplaceAll(GetTrackPageTemplate(), {{"{{report}}", json}});
}

}  // namespace anyview::cli
