#include "server/rpc/tracked_site.h"

#include <algorithm>
#include <utility>

#include "core/base/status_macros.h"
#include "server/rpc/request_cost.h"
#include "wire/track_conversions.h"

namespace anyview {
namespace {

// In sweeps. It bounds the work that is repeated after a replica fails.
constexpr int kCheckpointInterval = 20;
// The allocations of a chunk apart from its points.
constexpr size_t kChunkOverheadBytes = 512;
// An upper bound on the size of a parsed request apart from its points.
constexpr size_t kRequestOverheadBytes = 64 << 10;

}  // namespace

absl::StatusOr<std::unique_ptr<TrackedSite>> TrackedSite::Open(ServerState& state,
                                                               ClientAccount& account,
                                                               const v1::TrackSetup& setup) {
  ASSIGN_OR_RETURN(const ServedModel served,
                   state.registry.Find(setup.model(), setup.model_version()));
  ASSIGN_OR_RETURN(Site site, FromMessage(setup.site()));
  ASSIGN_OR_RETURN(Tracker tracker,
                   Tracker::Create(served.model, std::move(site), setup.checkpoint()));
  std::unique_ptr<TrackedSite> result(
      new TrackedSite(state, account, served, std::move(tracker), !setup.checkpoint().empty()));
  RETURN_IF_ERROR(
      result->tracker_memory_.Resize(result->tracker_.bytes(), kMaxUtilizationForNewSessions));
  return result;
}

TrackedSite::TrackedSite(ServerState& state, ClientAccount& account, const ServedModel& served,
                         Tracker tracker, bool is_resumed)
    : metrics_(state.metrics),
      capture_(state.capture.get()),
      account_(account),
      model_metrics_(served.metrics),
      sweep_metrics_(state.metrics.RegisterSweepSource(account.name, served.model->name, "Track")),
      tracker_(std::move(tracker)),
      tracker_memory_(account.memory),
      chunk_memory_(account.memory),
      sweeps_until_checkpoint_(kCheckpointInterval),
      counts_new_tracks_(!is_resumed) {
  metrics_.open_sites().Increment();
}

TrackedSite::~TrackedSite() {
  metrics_.open_sites().Decrement();
  metrics_.open_tracks().Decrement(static_cast<double>(classified_count_));
}

v1::TrackOpened TrackedSite::Describe() const {
  v1::TrackOpened opened;
  opened.set_model(tracker_.model().name);
  opened.set_model_version(tracker_.model().version);
  opened.set_needs_intensity(tracker_.model().needs_intensity());
  return opened;
}

absl::Status TrackedSite::CheckLimits(const v1::Points& points) const {
  if (sweep_.chunks.size() >= kMaxSweepChunkCount)
    return MakeError(reason::kTooLarge, "a sweep may have at most {} chunks", kMaxSweepChunkCount);
  if (point_count_ + GetPointCount(points) > kMaxSweepPointCount)
    return MakeError(reason::kTooLarge, "a sweep may have at most {} points", kMaxSweepPointCount);
  // Each part alone may fit. Their sum would then fail with OUT_OF_MEMORY, and be retried in vain.
  const size_t peak_bytes = tracker_.bytes() + points.ByteSizeLong() + kRequestOverheadBytes +
                            kSweepMemoryFactor * (chunk_bytes_ + EstimateCloudBytes(points));
  if (peak_bytes > account_.memory.limit()) {
    return MakeError(reason::kTooLarge,
                     "the sweep needs at least {} bytes, and the limit is {} (--max-memory-mib)",
                     peak_bytes, account_.memory.limit());
  }
  return absl::OkStatus();
}

absl::Status TrackedSite::AddChunk(const v1::Points& points) {
  const size_t bytes = chunk_bytes_ + kChunkOverheadBytes + EstimateCloudBytes(points);
  RETURN_IF_ERROR(chunk_memory_.Resize(bytes));
  chunk_bytes_ = bytes;
  ASSIGN_OR_RETURN(PointCloud cloud, FromMessage(points));
  CountReceivedPoints(account_, *model_metrics_, cloud.size());
  point_count_ += cloud.size();
  sweep_.chunks.push_back(std::move(cloud));
  return absl::OkStatus();
}

void TrackedSite::DiscardChunks() {
  sweep_ = {};
  point_count_ = 0;
  chunk_bytes_ = 0;
  chunk_memory_.ShrinkTo(0);
}

absl::Status TrackedSite::TrackSweep(const v1::TrackRequest& request,
                                     const std::function<bool()>& cancelled,
                                     v1::TrackResponse& reply) {
  sweep_.timestamp = request.timestamp();
  sweep_metrics_.sweeps.Increment();
  ASSIGN_OR_RETURN(const TrackUpdate update, tracker_.Update(sweep_, cancelled));
  CountUpdate(update);
  if (capture_) capture_->OfferTracks(account_.name, tracker_.model(), sweep_, update);
  ToMessage(update, *reply.mutable_update());
  if (--sweeps_until_checkpoint_ == 0 || request.request_checkpoint()) {
    reply.set_checkpoint(tracker_.SaveCheckpoint());
    sweeps_until_checkpoint_ = kCheckpointInterval;
  }
  return absl::OkStatus();
}

absl::Status TrackedSite::UpdateMemoryLease(size_t reply_bytes) {
  return tracker_memory_.Resize(tracker_.bytes() + reply_bytes);
}

void TrackedSite::CountUpdate(const TrackUpdate& update) {
  metrics_.open_tracks().Decrement(static_cast<double>(std::exchange(classified_count_, 0)));
  for (const Track& track : update.tracks) {
    if (track.unknown) continue;
    ++classified_count_;
    const bool is_forgotten =
        counted_ids_.size() == kMaxTrackCount && track.id < *counted_ids_.begin();
    if (!is_forgotten && counted_ids_.insert(track.id).second && counts_new_tracks_)
      model_metrics_->CountNewTrack(track);
    if (counted_ids_.size() > kMaxTrackCount) counted_ids_.erase(counted_ids_.begin());
  }
  metrics_.open_tracks().Increment(static_cast<double>(classified_count_));
  counts_new_tracks_ = true;
  for (const TrackEvent& event : update.events) model_metrics_->CountEvent(event);

  sweep_metrics_.classified_objects.Increment(static_cast<double>(classified_count_));
  if (std::ranges::any_of(update.sensors, &SensorStatus::blind))
    sweep_metrics_.blind_sweeps.Increment();
  if (std::ranges::any_of(update.sensors, &SensorStatus::out_of_level))
    sweep_metrics_.out_of_level_sweeps.Increment();
  for (const SensorStatus& sensor : update.sensors) {
    if (sensor.ground) sweep_metrics_.ground_tilt.Observe(sensor.ground->tilt);
  }
}

}  // namespace anyview
