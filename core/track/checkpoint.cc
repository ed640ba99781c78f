#include "core/track/checkpoint.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>

#include "core/base/checksum.h"
#include "core/base/errors.h"

namespace anyview {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kCheckpointMagic = "AVCP";
constexpr char kCheckpointVersion = 1;
constexpr size_t kDigestSize = 8;
constexpr size_t kCheckpointHeaderSize = kCheckpointMagic.size() + 1 + 2 * kDigestSize;
constexpr double kMaxCoordinate = 1e13;
constexpr double kMaxSeconds = 1e12;
constexpr double kMaxWeight = 1e12;
constexpr size_t kMaxGridBytes = 2 * OccupancyGrid::kCellCount + 4;
constexpr size_t kMaxTrackBytes = kMaxCheckpointBytes - kMaxSensorCount * (kMaxGridBytes + 512);

// The two archives have one interface, so one function describes both directions of each type.
class CheckpointWriter {
 public:
  static constexpr bool kIsReading = false;

  template <typename T>
  void Field(std::string_view /*name*/, const T& value, double /*min*/, double /*max*/) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
  }
  void Flag(std::string_view name, bool value) { Field(name, uint8_t{value}, 0, 1); }
  void Require(std::string_view /*name*/, bool /*condition*/) {}
  // Returns the number of elements that follow.
  uint32_t Count(std::string_view name, size_t count, size_t /*max*/) {
    Field(name, static_cast<uint32_t>(count), 0, 0);
    return count;
  }

  std::string bytes;
};

class CheckpointReader {
 public:
  static constexpr bool kIsReading = true;

  explicit CheckpointReader(std::string_view bytes) : rest_(bytes) {}

  template <typename T>
  void Field(std::string_view name, T& value, double min, double max) {
    Require(name, rest_.size() >= sizeof(T));
    if (!invalid_field_.empty()) return;
    std::memcpy(&value, rest_.data(), sizeof(T));
    rest_.remove_prefix(sizeof(T));
    Require(name, static_cast<double>(value) >= min && static_cast<double>(value) <= max);
  }
  void Flag(std::string_view name, bool& value) {
    uint8_t byte = 0;
    Field(name, byte, 0, 1);
    value = byte != 0;
  }
  void Require(std::string_view name, bool condition) {
    if (!condition && invalid_field_.empty()) invalid_field_ = name;
  }
  uint32_t Count(std::string_view name, size_t /*count*/, size_t max) {
    uint32_t count = 0;
    Field(name, count, 0, static_cast<double>(std::min(max, rest_.size())));
    return invalid_field_.empty() ? count : 0;
  }

  bool is_at_end() const { return rest_.empty(); }
  // The first field that was missing or out of range, or an empty string.
  std::string_view invalid_field() const { return invalid_field_; }

 private:
  std::string_view rest_;
  std::string_view invalid_field_;
};

// Calls visit(element) for each element. Reading first fills `items` with copies of `blank`.
template <typename Archive, typename Items, typename Visitor>
void VisitList(Archive& archive, std::string_view name, Items& items, size_t max_count,
               const typename Items::value_type& blank, Visitor visit) {
  const uint32_t count = archive.Count(name, items.size(), max_count);
  if constexpr (Archive::kIsReading) items.assign(count, blank);
  for (auto& item : items) visit(item);
}

void VisitVector(auto& archive, std::string_view name, auto& vector, double min, double max) {
  for (auto* coordinate : {&vector.x, &vector.y, &vector.z})
    archive.Field(name, *coordinate, min, max);
}

void VisitPoint(auto& archive, std::string_view name, auto& point) {
  archive.Field(name, point.x, -kMaxCoordinate, kMaxCoordinate);
  archive.Field(name, point.y, -kMaxCoordinate, kMaxCoordinate);
}

void VisitTime(auto& archive, std::string_view name, auto& time) {
  archive.Field(name, time, -kMaxSeconds, kMaxSeconds);
}

void VisitClassValues(auto& archive, std::string_view name, auto& values, size_t class_count,
                      double min, double max) {
  VisitList(archive, name, values, class_count, 0,
            [&](auto& value) { archive.Field(name, value, min, max); });
  archive.Require(name, values.size() == class_count);
}

// The cells are pairs of bytes: a number of zeros, and the cell that follows them.
template <typename Archive>
void VisitGrid(Archive& archive, auto& grid) {
  archive.Field("background.update_count", grid.update_count, 0, OccupancyGrid::kMaxUpdateCount);
  std::vector<uint8_t> runs;
  for (size_t i = 0; i < grid.cells.size(); ++i) {
    const uint8_t* first = &grid.cells[i];
    const size_t max_skip = std::min<size_t>(255, grid.cells.size() - 1 - i);
    const auto skip = std::find_if(first, first + max_skip, std::identity()) - first;
    i += skip;
    runs.insert(runs.end(), {static_cast<uint8_t>(skip), grid.cells[i]});
  }
  VisitList(archive, "background", runs, kMaxGridBytes, 0,
            [&](uint8_t& byte) { archive.Field("background", byte, 0, 255); });
  if constexpr (Archive::kIsReading) {
    for (size_t i = 0; i + 1 < runs.size() && grid.cells.size() <= OccupancyGrid::kCellCount;
         i += 2) {
      grid.cells.resize(grid.cells.size() + runs[i]);
      grid.cells.push_back(runs[i + 1]);
    }
    archive.Require("background", runs.empty() || grid.cells.size() == OccupancyGrid::kCellCount);
    grid.cells.shrink_to_fit();
  }
}

template <typename Archive>
void VisitSensor(Archive& archive, auto& sensor) {
  auto& state = sensor.state;
  VisitVector(archive, "sensor.pose", state.pose.position, -kMaxCoordinate, kMaxCoordinate);
  VisitVector(archive, "sensor.pose", state.pose.orientation, -2, 2);
  archive.Field("sensor.pose", state.pose.orientation.w, -2, 2);
  archive.Require("sensor.pose", Validate(state.pose).ok());
  archive.Field("sensor.timestamp", state.timestamp, -kMaxTimestamp, kMaxTimestamp);
  for (auto* time : {&state.time, &state.learning_time, &state.fixed_since, &state.fixed_until,
                     &state.mismatch_since, &state.knocked_time})
    VisitTime(archive, "sensor.time", *time);
  archive.Flag("sensor.is_fixed", state.is_fixed);
  archive.Field("sensor.usual_return_count", state.usual_return_count, 0,
                2.0 * kMaxSweepPointCount);
  bool has_ground = state.ground.has_value();
  archive.Flag("sensor.ground", has_ground);
  if (has_ground) {
    Plane ground = state.ground.value_or(Plane{});
    VisitVector(archive, "sensor.ground", ground.normal, -2, 2);
    archive.Field("sensor.ground", ground.offset, -1e3, 1e3);
    archive.Require("sensor.ground",
                    std::abs(Length(ground.normal) - 1) < 1e-3 && ground.normal.z > 0.1);
    if constexpr (Archive::kIsReading) state.ground = ground;
  }
  VisitGrid(archive, sensor.background);
}

template <typename Archive>
void VisitGaussian(Archive& archive, auto& state) {
  for (int i = 0; i < 4; ++i) {
    const double limit = i < 2 ? kMaxCoordinate : MotionFilter::kMaxSpeed + 1;
    archive.Field("track.motion", state.mean[i], -limit, limit);
    for (int j = 0; j < 4; ++j)
      archive.Field("track.covariance", state.covariance(i, j), -1e12, 1e12);
  }
  if constexpr (Archive::kIsReading) {
    archive.Require("track.covariance", state.covariance.isApprox(state.covariance.transpose()) &&
                                            state.covariance.llt().info() == Eigen::Success);
  }
}

template <typename Archive>
void VisitSession(Archive& archive, auto& session, const std::shared_ptr<const Model>& model,
                  size_t class_count) {
  constexpr double kMaxScore = std::numeric_limits<float>::max();
  std::vector<ViewPool::View> views(session.pool().views().begin(), session.pool().views().end());
  VisitList(archive, "track.views", views, ViewPool::kCapacity, {}, [&](ViewPool::View& view) {
    VisitClassValues(archive, "track.views", view.class_scores, class_count, -kMaxScore, kMaxScore);
    archive.Field("track.views", view.familiarity, -kMaxScore, kMaxScore);
    archive.Field("track.views", view.cell_count, 1, kMaxSweepPointCount);
  });
  if constexpr (Archive::kIsReading) {
    ViewPool pool;
    for (ViewPool::View& view : views) pool.Insert(std::move(view));
    session = Session(model, std::move(pool));
  }
}

void VisitCounting(auto& archive, auto& counting, const Site& site) {
  VisitPoint(archive, "track.counting", counting.position);
  VisitTime(archive, "track.counting", counting.time);
  std::vector<bool> has_line(site.lines.size());
  std::vector<bool> has_zone(site.zones.size());
  const auto visit_index = [&](std::string_view name, auto& index, std::vector<bool>& is_used) {
    archive.Field(name, index, 0, Site::kMaxRegionCount);
    archive.Require(name, index < is_used.size() && !is_used[index]);
    if (index < is_used.size()) is_used[index] = true;
  };
  VisitList(archive, "track.crossings", counting.crossings, has_line.size(), {},
            [&](auto& crossing) {
              visit_index("track.crossings", crossing.line, has_line);
              archive.Flag("track.crossings", crossing.is_left_to_right);
              VisitTime(archive, "track.crossings", crossing.time);
              archive.Field("track.crossings", crossing.speed, 0, 2 * MotionFilter::kMaxSpeed);
            });
  VisitList(archive, "track.visits", counting.visits, has_zone.size(), {}, [&](auto& visit) {
    visit_index("track.visits", visit.zone, has_zone);
    VisitTime(archive, "track.visits", visit.entry_time);
    archive.Flag("track.visits", visit.is_reported);
  });
}

void VisitTrack(auto& archive, auto& track, const std::shared_ptr<const Model>& model,
                size_t class_count, const Site& site) {
  archive.Field("track.id", track.id, 0, 0x1p62);
  VisitGaussian(archive, track.motion.resting);
  VisitGaussian(archive, track.motion.moving);
  archive.Field("track.motion", track.motion.rest_probability, 0, 1);
  VisitVector(archive, "track.size", track.size, 1e-3, kMaxTrackedSize + 1);
  archive.Field("track.bottom", track.bottom, -kMaxCoordinate, kMaxCoordinate);
  archive.Field("track.heading", track.heading, -2, 2);
  VisitSession(archive, track.session, model, class_count);
  archive.Field("track.log_odds", track.log_odds, -100, 100);
  VisitClassValues(archive, "track.class_probabilities", track.class_probabilities, class_count, 0,
                   1.001);
  for (auto* weight :
       {&track.shape_weight, &track.log_odds_weight, &track.class_weight, &track.missed_seconds})
    archive.Field("track.weight", *weight, 0, kMaxWeight);
  archive.Flag("track.is_classified", track.is_classified);
  VisitPoint(archive, "track.origin", track.origin);
  archive.Flag("track.has_traveled", track.has_traveled);
  archive.Field("track.hit_count", track.hit_count, 1, 0x1p30);
  archive.Field("track.point_count", track.point_count, 0, kMaxSweepPointCount);
  VisitTime(archive, "track.view_time", track.view_time);
  VisitTime(archive, "track.seen_time", track.seen_time);
  VisitCounting(archive, track.counting, site);
}

template <typename Archive>
void VisitState(Archive& archive, auto& state, const std::shared_ptr<const Model>& model,
                bool is_same_model, const Site& site) {
  size_t class_count = model->classes.size();
  archive.Field("class_count", class_count, 1, 0x1p32);
  archive.Require("class_count", !is_same_model || class_count == model->classes.size());
  archive.Field("frame", state.frame, 0, static_cast<double>(TrackerState::Frame::kSensor));
  archive.Field("sweep_count", state.sweep_count, 0, 0x1p62);
  archive.Field("timestamp", state.timestamp, -kMaxTimestamp, kMaxTimestamp);
  VisitTime(archive, "time", state.time);
  archive.Field("interval", state.interval, 0, kMaxSweepGapSeconds);
  archive.Field("last_id", state.last_id, 0, 0x1p62);
  VisitList(archive, "sensors", state.sensors, kMaxSensorCount, {},
            [&](auto& sensor) { VisitSensor(archive, sensor); });
  const uint32_t count =
      archive.Count("tracks", state.tracks.size(), GetMaxTrackCount(*model, site));
  for (uint32_t i = 0; i < count; ++i) {
    if constexpr (Archive::kIsReading) state.tracks.emplace_back(model);
    VisitTrack(archive, state.tracks[i], model, class_count, site);
  }
}

// The relations between fields that tracking relies on.
void CheckTracks(const TrackerState& state, CheckpointReader& reader) {
  std::vector<uint64_t> ids;
  for (const ObjectTrack& track : state.tracks) {
    if (track.id != 0) ids.push_back(track.id);
    reader.Require("track.id", track.id <= state.last_id);
    reader.Require("track.seen_time", std::abs(track.seen_time - state.time) < 3600);
  }
  std::ranges::sort(ids);
  reader.Require("track.id", std::ranges::adjacent_find(ids) == ids.end());
}

std::string DigestModel(const Model& model) { return Sha256(model.version).substr(0, kDigestSize); }

std::string DigestSite(const Site& site) {
  CheckpointWriter writer;
  const auto add_shape = [&](const std::string& name, std::span<const Point2> vertices) {
    writer.Count("", name.size(), 0);
    writer.bytes += name;
    writer.Count("", vertices.size(), 0);
    for (const Point2& vertex : vertices) VisitPoint(writer, "", vertex);
  };
  for (const Line& line : site.lines) add_shape(line.name, std::array{line.start, line.end});
  for (const std::vector<Zone>* zones : {&site.zones, &site.masks}) {
    writer.Count("", zones->size(), 0);
    for (const Zone& zone : *zones) add_shape(zone.name, zone.polygon);
  }
  return Sha256(writer.bytes).substr(0, kDigestSize);
}

}  // namespace

size_t GetMaxTrackCount(const Model& model, const Site& site) {
  const size_t max_bytes = 640 + (ViewPool::kCapacity + 1) * (4 * model.classes.size() + 16) +
                           21 * site.lines.size() + 13 * site.zones.size();
  return std::min(kMaxTrackCount, kMaxTrackBytes / max_bytes);
}

std::string EncodeCheckpoint(const TrackerState& state, const std::shared_ptr<const Model>& model,
                             const Site& site) {
  CheckpointWriter writer{std::string(kCheckpointMagic) + kCheckpointVersion + DigestModel(*model) +
                          DigestSite(site)};
  VisitState(writer, state, model, true, site);
  return writer.bytes + Sha256(writer.bytes);
}

absl::StatusOr<TrackerState> DecodeCheckpoint(std::string_view bytes,
                                              const std::shared_ptr<const Model>& model,
                                              const Site& site) {
  const auto make_error = [](std::string_view cause) {
    return MakeError(reason::kBadCheckpoint, "the checkpoint {}", cause);
  };
  if (bytes.size() > kMaxCheckpointBytes)
    return make_error(
        fmt::format("has {} bytes; the limit is {}", bytes.size(), kMaxCheckpointBytes));
  if (bytes.size() < kCheckpointHeaderSize + SHA256_DIGEST_LENGTH ||
      !bytes.starts_with(kCheckpointMagic))
    return make_error("is truncated, or is not a checkpoint");
  const std::string_view content = bytes.substr(0, bytes.size() - SHA256_DIGEST_LENGTH);
  if (!bytes.ends_with(Sha256(content)))
    return make_error("is damaged: its checksum does not match");
  const std::string_view header = content.substr(kCheckpointMagic.size());
  if (header[0] != kCheckpointVersion) {
    return make_error(
        fmt::format("has format version {}; expected {}", int{header[0]}, int{kCheckpointVersion}));
  }
  if (header.substr(1 + kDigestSize, kDigestSize) != DigestSite(site))
    return make_error("is from a site with other lines, zones or masks");

  CheckpointReader reader(content.substr(kCheckpointHeaderSize));
  TrackerState state;
  const bool is_same_model = header.substr(1, kDigestSize) == DigestModel(*model);
  VisitState(reader, state, model, is_same_model, site);
  reader.Require("length", reader.is_at_end());
  CheckTracks(state, reader);
  if (!reader.invalid_field().empty())
    return make_error(fmt::format("has an invalid {}", reader.invalid_field()));
  if (!is_same_model) {
    for (ObjectTrack& track : state.tracks) track.ResetClass(model);
  }
  return state;
}

}  // namespace anyview
