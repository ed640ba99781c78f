#include "core/track/object_track.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/detect/find_objects.h"
#include "core/detect/fusion.h"
#include "core/detect/sweep_classification.h"

namespace anyview {
namespace {

// A setting that depends on an object's length: for up to 1 m, from 3 m on, and linear between.
struct BySize {
  double person;
  double vehicle;

  double operator()(const Vec3& size) const {
    return std::lerp(person, vehicle, std::clamp((size.x - 1) / 2, 0.0, 1.0));
  }
};

// Motion, as standard deviations in metres and seconds.
constexpr BySize kInitialSpeed{1.5, 8};
constexpr BySize kInitialRestProbability{0.4, 0.7};
constexpr BySize kAccelerationAlong{0.6, 1.6};
constexpr BySize kAccelerationAcross{0.6, 1};
constexpr double kStartsPerSecond = 0.05;
constexpr double kStopsPerSecond = 0.5;
// Without poses, a moving sensor adds its own speed, and its turns move everything sideways.
constexpr double kSensorSpeed = 7;
constexpr double kSensorAcceleration = 1;
constexpr double kSensorTurnAcceleration = 0.08;  // In radians.
constexpr double kMinMovingSpeed = 0.4;

// Association.
constexpr double kMaxSearchRadius = 25;
constexpr double kNewObjectLogDensity = -7.5;
// The log-likelihood of a box that overlaps the track's, however far off its centre is.
constexpr double kOverlapLogDensity = -6.5;
// An object that was not seen in the previous sweep is unlikely to be seen in this one.
constexpr double kReappearanceLogProbability = -3;

// The time constants of the weighted means, in seconds.
constexpr double kSizeSeconds = 10;
constexpr double kHeadingSeconds = 0.15;
constexpr double kClassSeconds = 10;
constexpr double kLogOddsSeconds = 5;
// Sweeps that are closer in time are not independent evidence.
constexpr double kIndependentSweepSeconds = 0.4;

// The intervals between a track's views, in seconds.
constexpr double kFirstViewInterval = 0.09;
constexpr double kUnsettledViewInterval = 0.35;
constexpr double kSettledViewInterval = 1.5;

// A track is classified above kClassifiedLogOdds + kYoungTrackLogOdds / (its evidence), and stays
// so down to kLogOddsHysteresis below that.
constexpr double kClassifiedLogOdds = 0.3;
constexpr double kYoungTrackLogOdds = 0.3;
constexpr double kLogOddsHysteresis = 0.5;
constexpr double kCertainLogOdds = 1;
constexpr double kMissLogOdds = -3;
constexpr BySize kMovingLogOdds{1.5, 0.5};  // Clutter does not move.
constexpr double kClusterObjectness = 0.05;

// The life cycle, in seconds.
constexpr double kNewTrackTimeout = 0.25;
constexpr double kTentativeTimeout = 1.1;
constexpr double kMissedTimeout = 1.2;
constexpr BySize kOccludedMovingTimeout{5, 3};
constexpr double kOccludedRestingTimeout = 30;
constexpr double kMaxReportedCoastingSeconds = 0.15;

// Evidence grows with the number of points, from 0 to 1.
double ComputeEvidence(const Observation& observation) {
  return observation.point_count / (observation.point_count + 60.0);
}

double GetObjectness(const Observation& observation) {
  return observation.probabilities.empty() ? kClusterObjectness : 1 - observation.probabilities[0];
}

// The sides that face the sensor are measured, whereas the far ones are only estimated. Returns the
// centre of a box of `size` that shares the near sides of `box`.
Vec3 AlignNearSides(const Box& box, const Vec3& size, const Vec3& sensor) {
  const YawRotation rotation(box.heading);
  const Vec3 offset = rotation.ApplyInverse(box.centre - sensor);
  const auto get_shift = [](double distance, double old_side, double new_side) {
    return std::clamp(2 * distance / old_side, -1.0, 1.0) * (new_side - old_side) / 2;
  };
  return box.centre + rotation({get_shift(offset.x, box.size.x, size.x),
                                get_shift(offset.y, box.size.y, size.y), 0});
}

// The error of a centre grows with the box, with the detector's doubt, and with the difference from
// the track's `size`.
Eigen::Matrix2d ComputePositionNoise(const Observation& observation, const Vec3& size) {
  const Box& box = observation.box;
  const double scale = 3.5 - 1.5 * ComputeEvidence(observation) - GetObjectness(observation);
  const auto get_deviation = [&](double side, double expected) {
    return scale * (0.03 + 0.025 * std::max(side, expected)) + 0.3 * std::abs(side - expected);
  };
  return MakeCovariance(box.heading, get_deviation(box.size.x, size.x),
                        get_deviation(box.size.y, size.y));
}

// The scores of a cluster under a model without a detector.
FusedScores ScoreCluster(const Model& model, const Observation& observation,
                         const Verdict& verdict) {
  FusedScores scores{kClusterObjectness, std::vector<float>(model.classes.size())};
  const Vec3 size = observation.box.size - Vec3{0, 0, observation.clearance};
  for (size_t c = 0; c < model.classes.size(); ++c) {
    const ObjectClass& object_class = model.classes[c];
    scores.class_probabilities[c] =
        std::ranges::find(verdict.ranking, object_class.label, &RankedClass::label)->probability;
    if (!verdict.unknown && object_class.label == verdict.label() &&
        (model.traits().is_scale_invariant ||
         HasPlausibleDimensions(size, observation.clearance, object_class)))
      scores.objectness = 0.9F;
  }
  return scores;
}

}  // namespace

ObjectTrack ObjectTrack::Create(std::shared_ptr<const Model> model, const Observation& observation,
                                const SensorView& view, double time) {
  const Box& box = observation.box;
  ObjectTrack track(model);
  track.ResetClass(std::move(model));
  track.motion = MotionFilter::Create(
      box.centre, ComputePositionNoise(observation, box.size),
      std::hypot(kInitialSpeed(box.size), view.is_frame_at_rest() ? 0 : kSensorSpeed),
      view.is_frame_at_rest() ? kInitialRestProbability(box.size) : 0.1);
  track.size = box.size;
  track.heading = box.heading;
  track.origin = {box.centre.x, box.centre.y};
  track.counting = {track.origin, time};
  track.seen_time = time;
  track.CorrectShape(observation, view.position(), 0);
  track.CorrectClass(observation, view, time);
  track.hit_count = 1;
  track.point_count = observation.point_count;
  return track;
}

void ObjectTrack::ResetClass(std::shared_ptr<const Model> model) {
  const size_t class_count = model->classes.size();
  class_probabilities.assign(class_count, 1 / static_cast<float>(class_count));
  session = Session(std::move(model));
  view_time = SensorState::kNever;
  log_odds = log_odds_weight = class_weight = 0;
  is_classified = false;
}

Box ObjectTrack::PredictBox(double seconds) const {
  const Vec3 position = motion.GetPosition() + motion.GetVelocity() * seconds;
  return {{position.x, position.y, bottom + size.z / 2}, size, heading};
}

void ObjectTrack::Predict(double seconds, bool is_frame_at_rest) {
  const double frame_acceleration =
      is_frame_at_rest
          ? 0
          : kSensorAcceleration + kSensorTurnAcceleration * Length(motion.GetPosition());
  // The estimated centre of a larger object moves more as the viewpoint changes.
  const double drift = 0.03 + 0.04 * size.x;
  motion.Predict(seconds,
                 {MakeCovariance(heading, std::hypot(kAccelerationAlong(size), frame_acceleration),
                                 std::hypot(kAccelerationAcross(size), frame_acceleration)),
                  drift * drift, is_frame_at_rest ? kStartsPerSecond : 1, kStopsPerSecond});
  was_missed = std::exchange(point_count, 0) == 0;
}

double ObjectTrack::ComputeGateRadius() const {
  return std::min(motion.ComputeSearchRadius(), kMaxSearchRadius) + size.x / 2 + 2;
}

double ObjectTrack::ComputeMatchGain(const Observation& observation, const Vec3& sensor) const {
  const Box& box = observation.box;
  const double iou =
      ComputeFootprintIou(ExpandFootprint(PredictBox(), 0.1), ExpandFootprint(box, 0.1));
  const double log_likelihood = motion.ComputeLogLikelihood(
      AlignNearSides(box, size, sensor), ComputePositionNoise(observation, size));
  double gain = std::max(log_likelihood, iou > 0.1 ? kOverlapLogDensity : -kInfinity) -
                kNewObjectLogDensity + 2 * iou -
                2 * std::abs(std::log((box.size.x + 0.5) / (size.x + 0.5)));
  if (!observation.probabilities.empty() && class_weight > 0) {
    double agreement = 0;
    for (size_t c = 0; c < class_probabilities.size(); ++c)
      agreement += class_probabilities[c] * observation.probabilities[c + 1];
    gain += std::log(agreement / (GetObjectness(observation) + 1e-6) + 0.05);
  }
  // A classified object prefers a probable detection, and comes before a tentative track.
  gain += is_classified ? 2 * GetObjectness(observation) : -1;
  if (was_missed && point_count == 0) gain += kReappearanceLogProbability;
  return std::isfinite(gain) ? gain : 0;
}

void ObjectTrack::Correct(const Observation& observation, const SensorView& view, double time) {
  CorrectShape(observation, view.position(), std::abs(time - seen_time));
  motion.Correct(AlignNearSides(observation.box, size, view.position()),
                 ComputePositionNoise(observation, size));
  hit_count = std::min(hit_count + 1, 1U << 30);
  const Vec3 displacement = motion.GetPosition() - Vec3{origin.x, origin.y, 0};
  has_traveled =
      has_traveled || (view.status().fixed && IsMoving() && Length(displacement) > 2 + size.x / 2);
  CorrectClass(observation, view, time);
  seen_time = time;
  missed_seconds = 0;
  point_count += observation.point_count;
}

void ObjectTrack::CorrectShape(const Observation& observation, const Vec3& sensor, double elapsed) {
  const Box& box = observation.box;
  const double evidence = ComputeEvidence(observation);
  const double weight = evidence * evidence * GetObjectness(observation) + 1e-4;
  shape_weight = shape_weight * std::exp(-elapsed / kSizeSeconds) + weight;
  const double rate = weight / shape_weight;
  const Vec3 new_size = size + (box.size - size) * rate;
  // A new size moves the centre, but is no motion.
  motion.Shift(AlignNearSides(PredictBox(), new_size, sensor) - PredictBox().centre);
  size = new_size;
  const double pose_rate = std::max(rate, evidence * -std::expm1(-elapsed / kHeadingSeconds));
  bottom = std::lerp(bottom, box.centre.z - box.size.z / 2, pose_rate);
  const double turn = std::remainder(box.heading - heading, std::numbers::pi);
  heading = std::remainder(heading + pose_rate * turn, std::numbers::pi);
}

std::optional<Verdict> ObjectTrack::ClassifyView(const Observation& observation,
                                                 const SensorView& view, double time) {
  const Model& model = session.model();
  std::optional<Verdict> verdict = session.ComputeInterimVerdict();
  const size_t view_count = session.pool().size();
  const bool is_settled = verdict && verdict->settled && view_count >= 3;
  const double interval = is_settled       ? kSettledViewInterval
                          : view_count < 2 ? kFirstViewInterval
                                           : kUnsettledViewInterval;
  const bool is_classifiable = model.detector
                                   ? GetObjectness(observation) >= kMinClassifiedObjectness
                                   : observation.point_count >= kMinClassifiedPointCount;
  if (!is_classifiable || time - view_time < interval) return verdict;
  view_time = time;
  // A view that cannot be classified leaves the pool as it was.
  session.Add(view.CropPoints(model, observation)).IgnoreError();
  session.EndView().IgnoreError();
  return session.ComputeInterimVerdict();
}

void ObjectTrack::CorrectClass(const Observation& observation, const SensorView& view,
                               double time) {
  const Model& model = session.model();
  const bool is_detection = !observation.probabilities.empty();
  FusedScores scores{kClusterObjectness};
  if (is_detection || !model.detector) {
    const std::optional<Verdict> verdict = ClassifyView(observation, view, time);
    if (is_detection) {
      scores = FuseScores(model, observation.probabilities, verdict ? &*verdict : nullptr);
    } else if (verdict) {
      scores = ScoreCluster(model, observation, *verdict);
    }
  }
  const double elapsed = std::abs(time - seen_time);
  const double novelty =
      hit_count == 0 ? 0.5 : std::clamp(elapsed / kIndependentSweepSeconds, 0.2, 1.0);
  const double weight = novelty * (0.2 + ComputeEvidence(observation));
  // Extreme scores of a forged checkpoint can give NaN, which std::max replaces.
  const double objectness =
      std::min(0.995, std::max<double>(kClusterObjectness, scores.objectness));
  if (!scores.class_probabilities.empty()) {
    class_weight = class_weight * std::exp(-elapsed / kClassSeconds) + weight * objectness;
    const auto rate = static_cast<float>(weight * objectness / class_weight);
    for (size_t c = 0; c < class_probabilities.size(); ++c)
      class_probabilities[c] =
          std::lerp(class_probabilities[c], scores.class_probabilities[c], rate);
  }
  const bool is_traveling = is_detection && view.is_frame_at_rest() && IsMoving();
  AddLogOdds(std::log(objectness / (1 - objectness)) + (is_traveling ? kMovingLogOdds(size) : 0),
             weight, elapsed);
}

void ObjectTrack::AddLogOdds(double value, double weight, double elapsed) {
  log_odds_weight = log_odds_weight * std::exp(-elapsed / kLogOddsSeconds) + weight;
  log_odds = std::lerp(log_odds, value, weight / (log_odds_weight + 1e-9));
  const double threshold = kClassifiedLogOdds + kYoungTrackLogOdds / (log_odds_weight + 0.1) -
                           (is_classified ? kLogOddsHysteresis : 0);
  is_classified = log_odds > threshold && class_weight > 0;
}

void ObjectTrack::Miss(double visibility, double seconds) {
  missed_seconds += visibility * seconds;
  AddLogOdds(kMissLogOdds, 0.5 * visibility * std::min(1.0, seconds / kIndependentSweepSeconds), 0);
}

bool ObjectTrack::IsMoving() const {
  return hit_count >= 4 && Length(motion.GetVelocity()) > kMinMovingSpeed;
}

bool ObjectTrack::IsCertain() const { return hit_count > 1 && log_odds > kCertainLogOdds; }

bool ObjectTrack::HasEnded(double time) const {
  const double unseen_seconds = time - seen_time;
  if (id == 0) return unseen_seconds > (hit_count < 3 ? kNewTrackTimeout : kTentativeTimeout);
  return missed_seconds > kMissedTimeout ||
         unseen_seconds >
             (motion.is_moving() ? kOccludedMovingTimeout(size) : kOccludedRestingTimeout);
}

bool ObjectTrack::IsReported(double time) const {
  return (is_classified || has_traveled) && time - seen_time <= kMaxReportedCoastingSeconds;
}

Track ObjectTrack::MakeResult() const {
  const Model& model = session.model();
  const size_t best = ArgMax(class_probabilities);
  const auto objectness = static_cast<float>(1 / (1 + std::exp(-log_odds)));
  // The only class of a model has a probability of 1 given an object.
  const bool is_only_class = model.classes.size() == 1;
  return {.id = id,
          .label = model.classes[best].label,
          .confidence = is_only_class ? std::min(objectness, 0.99F) : class_probabilities[best],
          .detection_score = objectness * (is_only_class ? 1 : class_probabilities[best]),
          .unknown = !is_classified,
          .coasting = point_count == 0,
          .estimated_box = PredictBox(),
          .velocity = motion.GetVelocity(),
          .point_count = point_count};
}

}  // namespace anyview
