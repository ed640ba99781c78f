#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "client/cli/json.h"
#include "client/cli/report/decimated_series.h"
#include "client/cli/track_inputs.h"
#include "client/cli/track_labels.h"
#include "client/cli/track_log.h"

namespace anyview::cli {

// Collects the page of `track --report`. Its memory and the page's size are bounded for any number
// of sweeps. track_page/report.js describes the page's data.
class TrackReport {
 public:
  // Both arguments must outlive the report.
  TrackReport(const TrackLog& log, const TrackLabels& labels) : log_(log), labels_(labels) {}

  // Call it after TrackLog::Add.
  void Add(const InputSweep& input, const TrackUpdate& update);

  std::string Render(std::span<const std::string> inputs, const std::string& model_name,
                     std::span<const std::string> class_labels) const;

 private:
  struct Frame {
    double time = 0;
    size_t sweep_index = 0;
    Vec3 sensor;
    bool is_sensor_fixed = false;
    std::string points;  // From EncodeTopView.
  };
  struct PathSample {
    double time = 0;
    Box box;
    float speed = 0;
    bool coasting = false;
    size_t sweep_count = 0;  // TrackLog::sweep_count.
  };
  struct ListedTrack {
    DecimatedSeries<PathSample> path;
    std::string thumbnail;  // From EncodeThumbnail.
    uint32_t thumbnail_point_count = 0;
    double thumbnail_time = 0;
  };

  void LimitFrames();
  void LimitTracks(size_t sweep_index);
  void LimitPaths();
  Json MakeTrackJson(uint64_t id, const ListedTrack& track) const;

  const TrackLog& log_;
  const TrackLabels& labels_;
  DecimatedSeries<Frame> frames_;
  std::map<uint64_t, ListedTrack> tracks_;
};

}  // namespace anyview::cli
