#include "server/capture/capture.h"

#include <absl/time/clock.h>

#include "core/detect/scene.h"

namespace anyview {
namespace {

// Apart from --max-memory-mib, so that recording never causes a session to be rejected.
constexpr size_t kRecorderMemoryBytes = size_t{16} << 20;
constexpr double kTrackBoxMarginMeters = 0.1;

// Returns each chunk's points in the box of `track`, in the site's frame, without the ground.
std::vector<PointCloud> CropTrack(const Sweep& sweep, const TrackUpdate& update,
                                  const Track& track) {
  Box box = ExpandFootprint(track.estimated_box, kTrackBoxMarginMeters);
  box.centre.z += kTrackBoxMarginMeters;
  const BoxTester tester(box);
  std::vector<PointCloud> crops;
  for (const PointCloud& chunk : sweep.chunks) {
    // Chunks without poses are those of a single sensor.
    const Pose pose = chunk.pose.value_or(update.sensors.front().pose);
    const Rotation rotate(pose.orientation);
    std::vector<uint32_t> rows;
    ForEachReturn(chunk, [&](size_t row, const Vec3& point) {
      if (tester.Contains(chunk.pose ? point : rotate(point) + pose.position))
        rows.push_back(static_cast<uint32_t>(row));
    });
    if (!rows.empty()) crops.push_back(Crop(chunk, pose, rows));
  }
  return crops;
}

Verdict MakeTrackVerdict(const Model& model, const Track& track) {
  Verdict verdict{.ranking = {{track.label, track.confidence}},
                  .points_used = track.point_count,
                  .model = model.name,
                  .model_version = model.version};
  if (track.unknown) verdict.MarkUnknown(UnknownReason::kUnfamiliar);
  return verdict;
}

}  // namespace

Capture::Capture(const CaptureOptions& options, Metrics& metrics)
    : max_doubtful_score_(static_cast<float>(options.confidence)),
      interval_(std::chrono::duration_cast<Clock::duration>(
          std::chrono::duration<double>(options.interval_seconds))),
      recorder_memory_({reason::kOutOfMemory, "bytes", "--capture"}, kRecorderMemoryBytes),
      writer_(options, metrics) {}

void Capture::OfferObject(const std::string& client, const PointCloud& cloud,
                          const Verdict& verdict) {
  if (!Select(verdict, verdict.confidence(), verdict.points_used)) return;
  Keep({.method = "Classify", .client = client, .verdict = verdict}, {&cloud, 1});
}

void Capture::OfferSession(const std::string& client, const std::string& session_id,
                           const SessionRecorder& recorder, const Verdict& verdict) {
  const PointCloud& view = recorder.largest_view();
  if (!Select(verdict, verdict.confidence(), view.size())) return;
  Keep({.method = "Recognize", .client = client, .verdict = verdict, .session_id = session_id},
       {&view, 1});
}

void Capture::OfferFindings(const std::string& client, const PointCloud& sweep,
                            const Findings& findings) {
  for (const size_t i : ShuffleIndices(findings.verdicts.size())) {
    const Cluster& cluster = findings.scene.clusters[i];
    if (!Select(findings.verdicts[i], cluster.detection_score, cluster.rows.size())) continue;
    const PointCloud crop = Crop(sweep, findings.scene.pose, cluster.rows);
    Keep({.method = "FindObjects",
          .client = client,
          .verdict = findings.verdicts[i],
          .estimated_box = cluster.estimated_box,
          .detection_score = cluster.detection_score},
         {&crop, 1});
  }
}

void Capture::OfferTracks(const std::string& client, const Model& model, const Sweep& sweep,
                          const TrackUpdate& update) {
  if (update.sensors.empty()) return;
  for (const size_t i : ShuffleIndices(update.tracks.size())) {
    const Track& track = update.tracks[i];
    Verdict verdict = MakeTrackVerdict(model, track);
    if (track.coasting || !Select(verdict, track.detection_score, track.point_count, true))
      continue;
    Keep({.method = "Track",
          .client = client,
          .verdict = std::move(verdict),
          .estimated_box = track.estimated_box,
          .detection_score = track.detection_score,
          .track_id = track.id},
         CropTrack(sweep, update, track));
    return;  // At most one for each sweep, because cropping visits all of its points.
  }
}

bool Capture::Select(const Verdict& verdict, float score, size_t point_count, bool is_track) {
  if (point_count < kMinPointCount || (!verdict.unknown && score >= max_doubtful_score_))
    return false;
  // Training could not extract its features either.
  if (verdict.unknown_reason == UnknownReason::kUnclassifiable) return false;
  const std::string group = GetCaptureGroup(verdict, is_track);
  const Clock::time_point now = Clock::now();
  const absl::MutexLock lock(&mutex_);
  Clock::time_point& refill_time = refill_times_[group];
  const Clock::time_point next_refill_time = std::max(refill_time, now) + interval_;
  if (next_refill_time - now > static_cast<Clock::rep>(kBurstSize) * interval_) return false;
  refill_time = next_refill_time;
  return true;
}

std::vector<size_t> Capture::ShuffleIndices(size_t count) {
  return Random(shuffle_count_++).SamplePermutation(count);
}

void Capture::Keep(CapturedObject object, std::span<const PointCloud> chunks) {
  PointReservoir reservoir;
  for (const PointCloud& chunk : chunks) reservoir.Add(chunk);
  if (reservoir.return_count() < kMinPointCount) return;
  object.time = absl::Now();
  object.points = reservoir.sample();
  writer_.Enqueue(std::move(object));
}

}  // namespace anyview
