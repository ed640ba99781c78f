#include "wire/track_conversions.h"

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "wire/geometry_conversions.h"
#include "wire/scene_conversions.h"

namespace anyview {
namespace {

using ZoneMessages = google::protobuf::RepeatedPtrField<v1::Zone>;

void EncodePoint(const Point2& point, v1::Point2& message) {
  message.set_x(point.x);
  message.set_y(point.y);
}

Point2 DecodePoint(const v1::Point2& message) { return {message.x(), message.y()}; }

void EncodeZones(const std::vector<Zone>& zones, ZoneMessages& messages) {
  for (const Zone& zone : zones) {
    v1::Zone& message = *messages.Add();
    message.set_name(zone.name);
    for (const Point2& vertex : zone.polygon) EncodePoint(vertex, *message.add_polygon());
  }
}

std::vector<Zone> DecodeZones(const ZoneMessages& messages) {
  std::vector<Zone> zones;
  zones.reserve(messages.size());
  for (const v1::Zone& message : messages) {
    Zone& zone = zones.emplace_back(Zone{.name = message.name()});
    zone.polygon.reserve(message.polygon_size());
    for (const v1::Point2& vertex : message.polygon()) zone.polygon.push_back(DecodePoint(vertex));
  }
  return zones;
}

void EncodeTrack(const Track& track, v1::Track& message) {
  message.set_id(track.id);
  message.set_label(track.label);
  message.set_confidence(track.confidence);
  message.set_detection_score(track.detection_score);
  message.set_unknown(track.unknown);
  message.set_coasting(track.coasting);
  ToMessage(track.estimated_box, *message.mutable_estimated_box());
  ToMessage(track.velocity, *message.mutable_velocity());
  message.set_point_count(track.point_count);
}

Track DecodeTrack(const v1::Track& message) {
  return {.id = message.id(),
          .label = message.label(),
          .confidence = message.confidence(),
          .detection_score = message.detection_score(),
          .unknown = message.unknown(),
          .coasting = message.coasting(),
          .estimated_box = FromMessage(message.estimated_box()),
          .velocity = FromMessage(message.velocity()),
          .point_count = message.point_count()};
}

// The API's event types start at 1. Its directions have the same values as the library's.
static_assert(v1::TrackEventType_MAX == TrackEvent::kTypeNames.size());
static_assert(v1::CrossingDirection_ARRAYSIZE == TrackEvent::kDirectionNames.size());

void EncodeEvent(const TrackEvent& event, v1::TrackEvent& message) {
  message.set_type(static_cast<v1::TrackEventType>(static_cast<int>(event.type) + 1));
  message.set_name(event.name);
  message.set_track_id(event.track_id);
  message.set_label(event.label);
  message.set_timestamp(event.timestamp);
  message.set_direction(static_cast<v1::CrossingDirection>(event.direction));
  message.set_speed(event.speed);
  message.set_dwell_seconds(event.dwell_seconds);
}

bool IsKnownEvent(const v1::TrackEvent& message) {
  return message.type() != v1::TRACK_EVENT_TYPE_UNSPECIFIED &&
         v1::TrackEventType_IsValid(message.type()) &&
         v1::CrossingDirection_IsValid(message.direction());
}

TrackEvent DecodeEvent(const v1::TrackEvent& message) {
  return {.type = static_cast<TrackEvent::Type>(message.type() - 1),
          .name = message.name(),
          .track_id = message.track_id(),
          .label = message.label(),
          .timestamp = message.timestamp(),
          .direction = static_cast<TrackEvent::Direction>(message.direction()),
          .speed = message.speed(),
          .dwell_seconds = message.dwell_seconds()};
}

void EncodeSensor(const SensorStatus& sensor, v1::SensorStatus& message) {
  ToMessage(sensor.pose, *message.mutable_pose());
  if (sensor.ground) ToMessage(*sensor.ground, *message.mutable_ground());
  message.set_points_used(sensor.points_used);
  message.set_points_dropped(sensor.points_dropped);
  message.set_fixed(sensor.fixed);
  message.set_blind(sensor.blind);
  message.set_out_of_level(sensor.out_of_level);
}

SensorStatus DecodeSensor(const v1::SensorStatus& message) {
  return {
      .pose = FromMessage(message.pose()),
      .ground = message.has_ground() ? std::optional(FromMessage(message.ground())) : std::nullopt,
      .points_used = message.points_used(),
      .points_dropped = message.points_dropped(),
      .fixed = message.fixed(),
      .blind = message.blind(),
      .out_of_level = message.out_of_level()};
}

}  // namespace

std::vector<v1::TrackRequest> EncodeSweep(const Sweep& sweep, bool with_intensity,
                                          PointEncoding encoding) {
  std::vector<v1::TrackRequest> requests;
  const auto add_request = [&](const PointCloud& cloud) {
    ToMessage(cloud, *requests.emplace_back().mutable_points(), with_intensity, encoding);
  };
  for (const PointCloud& chunk : sweep.chunks) {
    if (chunk.size() <= kMaxPointsPerCall) {
      add_request(chunk);
      continue;
    }
    for (size_t first = 0; first < chunk.size(); first += kMaxPointsPerCall)
      add_request(SliceRows(chunk, first, kMaxPointsPerCall));
  }
  if (requests.empty()) requests.emplace_back();
  requests.back().set_end_sweep(true);
  requests.back().set_timestamp(sweep.timestamp);
  return requests;
}

void ToMessage(const Site& site, v1::Site& message) {
  for (const Line& line : site.lines) {
    v1::Line& line_message = *message.add_lines();
    line_message.set_name(line.name);
    EncodePoint(line.start, *line_message.mutable_start());
    EncodePoint(line.end, *line_message.mutable_end());
  }
  EncodeZones(site.zones, *message.mutable_zones());
  EncodeZones(site.masks, *message.mutable_masks());
}

absl::StatusOr<Site> FromMessage(const v1::Site& message) {
  Site site{.zones = DecodeZones(message.zones()), .masks = DecodeZones(message.masks())};
  site.lines.reserve(message.lines_size());
  for (const v1::Line& line : message.lines()) {
    if (!line.has_start() || !line.has_end()) {
      return MakeError(reason::kBadSite, "lines[{}].{} is missing", site.lines.size(),
                       line.has_start() ? "end" : "start");
    }
    site.lines.push_back({line.name(), DecodePoint(line.start()), DecodePoint(line.end())});
  }
  RETURN_IF_ERROR(Validate(site));
  return site;
}

void ToMessage(const TrackUpdate& update, v1::TrackUpdate& message) {
  message.set_timestamp(update.timestamp);
  for (const Track& track : update.tracks) EncodeTrack(track, *message.add_tracks());
  for (const TrackEvent& event : update.events) EncodeEvent(event, *message.add_events());
  for (const SensorStatus& sensor : update.sensors) EncodeSensor(sensor, *message.add_sensors());
  message.set_clock_jumped(update.clock_jumped);
  message.set_untracked_count(update.untracked_count);
}

TrackUpdate FromMessage(const v1::TrackUpdate& message) {
  TrackUpdate update{.timestamp = message.timestamp(),
                     .clock_jumped = message.clock_jumped(),
                     .untracked_count = message.untracked_count()};
  update.tracks.reserve(message.tracks_size());
  for (const v1::Track& track : message.tracks()) update.tracks.push_back(DecodeTrack(track));
  for (const v1::TrackEvent& event : message.events()) {
    if (IsKnownEvent(event)) update.events.push_back(DecodeEvent(event));
  }
  update.sensors.reserve(message.sensors_size());
  for (const v1::SensorStatus& sensor : message.sensors())
    update.sensors.push_back(DecodeSensor(sensor));
  return update;
}

}  // namespace anyview
