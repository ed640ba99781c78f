#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/recognize/model.h"
#include "core/track/site.h"
#include "core/track/track.h"

namespace anyview {

// Tracks the objects of one site through its sweeps, and counts them at its lines and zones. The
// results depend only on the model, the site and the sweeps. Not thread-safe.
class Tracker {
 public:
  // Starts a site, or resumes it from the result of SaveCheckpoint. Fails with the errors of
  // Validate(site), or with BAD_CHECKPOINT if `checkpoint` is damaged, inconsistent, of another
  // format version, or from another site. With another model version, the tracks keep their ids and
  // motion, and are classified anew.
  static absl::StatusOr<Tracker> Create(std::shared_ptr<const Model> model, Site site = {},
                                        std::string_view checkpoint = {});

  Tracker(Tracker&&) noexcept;
  Tracker& operator=(Tracker&&) noexcept;
  ~Tracker();

  // Processes the next sweep. After an error the state is unchanged, and the site continues with
  // the next sweep. The errors are those of FindObjects, and:
  // - BAD_TIMESTAMP if the timestamp is not finite, repeats this sensor's last, or is up to 1 s
  //   before it. For larger steps see TrackUpdate::clock_jumped.
  // - BAD_POSE if some chunks or sweeps have a pose and others do not.
  // - TOO_LARGE past kMaxSweepPointCount, kMaxSweepChunkCount or kMaxSensorCount.
  absl::StatusOr<TrackUpdate> Update(const Sweep& sweep,
                                     const std::function<bool()>& cancelled = {});

  // Returns the whole state, in at most kMaxCheckpointBytes. A tracker that is created from it
  // gives the same results for later sweeps as this one.
  std::string SaveCheckpoint() const;

  const Model& model() const;
  const Site& site() const;
  // Approximate memory use between sweeps.
  size_t bytes() const;

 private:
  struct Implementation;
  explicit Tracker(std::unique_ptr<Implementation> implementation);

  std::unique_ptr<Implementation> implementation_;
};

}  // namespace anyview
