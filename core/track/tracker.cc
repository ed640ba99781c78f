#include "core/track/tracker.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/errors.h"
#include "core/base/stage_timer.h"
#include "core/base/status_macros.h"
#include "core/track/association.h"
#include "core/track/checkpoint.h"
#include "core/track/sweep_sensors.h"

namespace anyview {
namespace {

// One sensor's sweep may be this much older than another's. A larger step back is a clock jump.
constexpr double kMaxSweepDelaySeconds = 1;
// A sensor that was not fixed is forgotten after this long, as it has moved on.
constexpr double kMovingSensorTimeoutSeconds = 2;

constexpr double kExtrapolationSeconds = 1;

struct ClockStep {
  double seconds = 0;
  bool is_jump = false;
};

// One sensor's part of the sweep that is being processed.
struct SensorSweep {
  std::optional<size_t> sensor_index;  // Unset for a new sensor.
  SensorView view;
  std::vector<Observation> observations;
};

}  // namespace

struct Tracker::Implementation {
  std::shared_ptr<const Model> model;
  EventCounter counter;
  size_t max_track_count = 0;
  TrackerState state;

  absl::StatusOr<ClockStep> ComputeClockStep(double timestamp) const {
    if (!(std::abs(timestamp) <= kMaxTimestamp)) {
      return MakeError(reason::kBadTimestamp, "timestamp must be within {} seconds of 0, got {}",
                       kMaxTimestamp, timestamp);
    }
    if (state.sweep_count == 0) return ClockStep{};
    const double step = timestamp - state.timestamp;
    if (step > kMaxSweepGapSeconds || step < -kMaxSweepDelaySeconds)
      return ClockStep{state.interval, true};
    return ClockStep{step};
  }

  // Returns the nearest known sensor that is not in `taken`, if one is near enough.
  std::optional<size_t> FindSensor(const PointCloud& cloud,
                                   std::span<const SensorSweep> taken) const {
    std::optional<size_t> nearest;
    double min_distance = kSameSensorDistance;
    for (size_t i = 0; i < state.sensors.size(); ++i) {
      const double distance =
          Length(state.sensors[i].state.pose.position - cloud.pose.value_or(Pose{}).position);
      if (distance > min_distance || std::ranges::count(taken, i, &SensorSweep::sensor_index) > 0)
        continue;
      nearest = i;
      min_distance = distance;
    }
    return nearest;
  }

  // The part of an update that can fail. It changes no state.
  absl::StatusOr<std::vector<SensorSweep>> Observe(std::span<const PointCloud* const> clouds,
                                                   double timestamp, const ClockStep& step,
                                                   const std::function<bool()>& cancelled) const {
    std::vector<Box> expected;
    for (const ObjectTrack& track : state.tracks) {
      if (track.IsCertain()) expected.push_back(track.PredictBox(step.seconds));
    }
    const Sensor new_sensor;
    std::vector<SensorSweep> sweeps;
    for (const PointCloud* cloud : clouds) {
      if (cancelled && cancelled()) return MakeError(reason::kCancelled, "the sweep was cancelled");
      if (state.frame ==
          (cloud->pose ? TrackerState::Frame::kSensor : TrackerState::Frame::kWorld)) {
        return MakeError(reason::kBadPose,
                         "the sweep has {} pose, unlike the site's earlier sweeps",
                         cloud->pose ? "a" : "no");
      }
      const std::optional<size_t> index = FindSensor(*cloud, sweeps);
      const Sensor& sensor = index ? state.sensors[*index] : new_sensor;
      if (const double age = sensor.state.timestamp - timestamp;
          index && !step.is_jump && age >= 0 && age <= kMaxSweepDelaySeconds) {
        return MakeError(reason::kBadTimestamp,
                         "timestamp {} must be after that of this sensor's previous sweep, {}",
                         timestamp, sensor.state.timestamp);
      }
      ASSIGN_OR_RETURN(SensorView view, SensorView::Create(*model, *cloud, sensor, timestamp,
                                                           state.time + step.seconds));
      std::vector<Observation> observations = view.Observe(*model, sensor.background, expected);
      std::erase_if(observations,
                    [&](const Observation& o) { return counter.IsMasked(o.box.centre); });
      sweeps.push_back({index, std::move(view), std::move(observations)});
    }
    return sweeps;
  }

  // Matches one sensor's observations to the tracks, and starts a track for each of the rest.
  void CorrectTracks(const SensorSweep& sweep, TrackUpdate& update) {
    const std::vector<int> matches =
        AssociateObservations(state.tracks, sweep.observations, sweep.view.position());
    StageTimer::EndStage("association");
    std::vector<bool> is_matched(sweep.observations.size());
    for (size_t t = 0; t < matches.size(); ++t) {
      if (matches[t] < 0) continue;
      is_matched[matches[t]] = true;
      state.tracks[t].Correct(sweep.observations[matches[t]], sweep.view, state.time);
    }
    for (size_t o = 0; o < is_matched.size(); ++o) {
      if (is_matched[o]) continue;
      if (state.tracks.size() < max_track_count) {
        state.tracks.push_back(
            ObjectTrack::Create(model, sweep.observations[o], sweep.view, state.time));
      } else {
        ++update.untracked_count;
      }
    }
  }

  // Ends, confirms, counts and reports the tracks.
  void AdvanceLifeCycles(std::span<const SensorSweep> sweeps, double seconds, TrackUpdate& update) {
    for (ObjectTrack& track : state.tracks) {
      if (track.point_count > 0) continue;
      double visibility = 0;
      for (const SensorSweep& sweep : sweeps)
        visibility = std::max(visibility, sweep.view.ComputeVisibility(track.PredictBox()));
      track.Miss(visibility, std::max(0.0, seconds));
    }
    const std::vector<bool> is_duplicate = FindDuplicateTracks(state.tracks);
    size_t kept_count = 0;
    for (size_t t = 0; t < state.tracks.size(); ++t) {
      ObjectTrack& track = state.tracks[t];
      const size_t first_event = update.events.size();
      const bool has_ended =
          is_duplicate[t] || track.HasEnded(state.time) ||
          (track.point_count == 0 && counter.IsMasked(track.motion.GetPosition()));
      if (has_ended) {
        // An object that was lost just before a line has most likely crossed it.
        if (const double lead = track.seen_time + kExtrapolationSeconds - state.time;
            lead <= 0 && !is_duplicate[t] && track.is_classified && track.id != 0) {
          counter.AdvanceLines(track.PredictBox(lead), track.motion.GetSpeedIfMoving(),
                               state.time + lead, true, track.counting, update.events);
        }
        counter.Finish(track.counting, update.events);
      } else if (track.point_count > 0) {
        if (track.id == 0 && track.IsReported(state.time)) track.id = ++state.last_id;
        counter.Advance(track.PredictBox(), track.motion.GetSpeedIfMoving(), state.time,
                        track.is_classified, track.counting, update.events);
      }
      const Track result = track.MakeResult();
      for (TrackEvent& event : std::span(update.events).subspan(first_event)) {
        event.track_id = result.id;
        event.label = result.label;
        event.timestamp = state.timestamp - (state.time - event.timestamp);
      }
      if (has_ended) continue;
      if (track.id != 0 && track.IsReported(state.time)) update.tracks.push_back(result);
      if (kept_count++ != t) state.tracks[kept_count - 1] = std::move(track);
    }
    state.tracks.erase(state.tracks.begin() + std::ssize(std::span(state.tracks).first(kept_count)),
                       state.tracks.end());
    std::ranges::sort(update.tracks, {}, &Track::id);
    std::ranges::stable_sort(update.events, {}, &TrackEvent::timestamp);
    StageTimer::EndStage("tracks");
  }

  void UpdateSensors(std::span<SensorSweep> sweeps, TrackUpdate& update) {
    std::vector<Box> classified;
    for (const ObjectTrack& track : state.tracks) {
      if (track.is_classified) classified.push_back(track.PredictBox());
    }
    for (SensorSweep& sweep : sweeps) {
      sweep.view.Commit(classified, sweep.sensor_index ? state.sensors[*sweep.sensor_index]
                                                       : state.sensors.emplace_back());
      update.sensors.push_back(sweep.view.status());
    }
    if (sweeps.empty()) update.sensors.push_back({.blind = true});
    std::erase_if(state.sensors, [&](const Sensor& sensor) {
      return state.frame == TrackerState::Frame::kWorld && !sensor.state.is_fixed &&
             state.time - sensor.state.time > kMovingSensorTimeoutSeconds;
    });
    while (state.sensors.size() > kMaxSensorCount) {
      state.sensors.erase(std::ranges::min_element(
          state.sensors, {}, [](const Sensor& sensor) { return sensor.state.time; }));
    }
  }
};

Tracker::Tracker(std::unique_ptr<Implementation> implementation)
    : implementation_(std::move(implementation)) {}
Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

absl::StatusOr<Tracker> Tracker::Create(std::shared_ptr<const Model> model, Site site,
                                        std::string_view checkpoint) {
  RETURN_IF_ERROR(Validate(site));
  TrackerState state;
  if (!checkpoint.empty()) {
    ASSIGN_OR_RETURN(state, DecodeCheckpoint(checkpoint, model, site));
  }
  const size_t max_track_count = GetMaxTrackCount(*model, site);
  return Tracker(std::make_unique<Implementation>(Implementation{
      std::move(model), EventCounter(std::move(site)), max_track_count, std::move(state)}));
}

absl::StatusOr<TrackUpdate> Tracker::Update(const Sweep& sweep,
                                            const std::function<bool()>& cancelled) {
  Implementation& self = *implementation_;
  ASSIGN_OR_RETURN(const ClockStep step, self.ComputeClockStep(sweep.timestamp));
  ASSIGN_OR_RETURN(const SensorClouds sensors, SensorClouds::Create(sweep));
  ASSIGN_OR_RETURN(std::vector<SensorSweep> sweeps,
                   self.Observe(sensors.clouds(), sweep.timestamp, step, cancelled));

  TrackerState& state = self.state;
  if (!sweeps.empty())
    state.frame =
        sensors.clouds()[0]->pose ? TrackerState::Frame::kWorld : TrackerState::Frame::kSensor;
  ++state.sweep_count;
  state.timestamp = sweep.timestamp;
  state.time += step.seconds;
  if (step.seconds > 0) state.interval = step.seconds;
  const bool is_frame_at_rest = sweeps.empty() || sweeps[0].view.is_frame_at_rest();
  for (ObjectTrack& track : state.tracks) track.Predict(step.seconds, is_frame_at_rest);

  TrackUpdate update{.timestamp = sweep.timestamp, .clock_jumped = step.is_jump};
  for (const SensorSweep& sensor_sweep : sweeps) self.CorrectTracks(sensor_sweep, update);
  self.AdvanceLifeCycles(sweeps, step.seconds, update);
  self.UpdateSensors(sweeps, update);
  return update;
}

std::string Tracker::SaveCheckpoint() const {
  return EncodeCheckpoint(implementation_->state, implementation_->model, site());
}

const Model& Tracker::model() const { return *implementation_->model; }

const Site& Tracker::site() const { return implementation_->counter.site(); }

size_t Tracker::bytes() const {
  const TrackerState& state = implementation_->state;
  size_t bytes = sizeof(Implementation) + state.tracks.capacity() * sizeof(ObjectTrack);
  for (const Sensor& sensor : state.sensors)
    bytes += sizeof(Sensor) + sensor.background.cells.size();
  for (const ObjectTrack& track : state.tracks) {
    bytes += track.session.bytes() +
             track.counting.crossings.capacity() * sizeof(CountingState::Crossing) +
             track.counting.visits.capacity() * sizeof(CountingState::Visit);
  }
  for (const std::vector<Zone>* zones : {&site().zones, &site().masks}) {
    for (const Zone& zone : *zones) bytes += sizeof(Zone) + zone.polygon.size() * sizeof(Point2);
  }
  return bytes;
}

}  // namespace anyview
