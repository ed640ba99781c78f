#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "client/cli/track_inputs.h"
#include "client/cli/track_labels.h"
#include "client/cli/track_log.h"
#include "client/cli/track_views.h"

namespace anyview::cli {

// Writes a labelled sequence from the tracks of a run, by the rules in docs/labelling.md. Unlike
// the tracker it uses hindsight, so it reads the sweeps a second time.
class TrackExporter {
 public:
  // Exports the sweeps whose index is a multiple of `stride`. `log` and `labels` must outlive the
  // exporter.
  TrackExporter(const TrackLog& log, const TrackLabels& labels, size_t stride)
      : log_(log), labels_(labels), stride_(stride) {}

  // Call it after TrackLog::Add.
  void Add(const InputSweep& input, const TrackUpdate& update);

  // `reader` yields the run's inputs again. Returns a line that describes the result.
  absl::StatusOr<std::string> Write(SequenceReader& reader,
                                    const std::filesystem::path& directory) const;

 private:
  struct ExportedSweep {
    size_t read_index = 0;
    double timestamp = 0;
    double time = 0;
    Pose pose;  // From its points to the site's frame.
  };

  struct LabeledTrack {
    uint64_t id = 0;
    std::string label;
    bool is_refitted = false;
    std::vector<TrackView> views;
  };

  std::vector<LabeledTrack> LabelTracks() const;
  // Returns the median size of each class, over all views.
  static std::map<std::string, Vec3> ComputeClassSizes(std::span<const LabeledTrack> tracks);
  // Returns the tracks' boxes in the site's frame, for each of sweeps_.
  std::vector<std::vector<LabeledBox>> MakeTrackBoxes(std::span<const LabeledTrack> tracks) const;

  const TrackLog& log_;
  const TrackLabels& labels_;
  size_t stride_;
  std::vector<ExportedSweep> sweeps_;
  std::map<uint64_t, std::vector<TrackView>> views_;  // By track id.
};

}  // namespace anyview::cli
