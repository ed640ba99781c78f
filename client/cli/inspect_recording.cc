#include "client/cli/inspect_recording.h"

#include <fmt/format.h>

#include <future>
#include <optional>
#include <utility>

#include "client/cli/console.h"
#include "client/cli/hints.h"
#include "client/cli/inspect_report.h"
#include "client/cli/sweep_inputs.h"
#include "core/base/status_macros.h"
#include "core/io/recording/prefetch.h"
#include "core/io/recording/reasons.h"
#include "core/io/recording/recording_reader.h"

namespace anyview::cli {
namespace {

struct RecordingStatistics {
  std::string format;
  std::vector<Topic> topics;
  // The other members are set only if a topic was selected.
  std::optional<std::string> topic;
  size_t sweep_count = 0;
  size_t missing_pose_count = 0;
  RosHeader first_header;
  double last_timestamp = 0;
  std::optional<PoseSource> pose_source;
  PointTotals totals;
};

// Poses change the bounds only if the options request them.
void AddRecordedSweeps(const std::string& path, const RecordingOptions& options,
                       RecordingReader& reader, RecordingStatistics& statistics) {
  const bool applies_poses = options.requests_poses();
  statistics.topic = reader.topic().name;
  std::future<void> accumulation;  // Overlaps with reading the next sweep.
  while (true) {
    absl::StatusOr<std::optional<RecordedSweep>> next = reader.ReadNext();
    if (!next.ok()) {
      ReportError(path, next.status());
      continue;
    }
    if (!next->has_value()) break;
    RecordedSweep& sweep = **next;
    if (statistics.sweep_count++ == 0) statistics.first_header = sweep.header;
    statistics.last_timestamp = sweep.header.stamp;
    if (!sweep.pose_status.ok()) {
      if (statistics.missing_pose_count++ == 0 && applies_poses)
        ReportError(fmt::format("{}: sweep {}", path, sweep.index), sweep.pose_status);
      if (applies_poses) continue;
    }
    if (reader.poses().source() && !applies_poses) sweep.cloud.pose.reset();
    if (accumulation.valid()) accumulation.get();
    const std::launch policy = ChoosePrefetchPolicy(sweep.cloud.size() * sizeof(Vec3));
    accumulation =
        std::async(policy, &PointTotals::Add, &statistics.totals, std::move(sweep.cloud));
  }
  if (accumulation.valid()) accumulation.get();
  statistics.pose_source = reader.poses().source();
}

void PrintRecordingAsJson(const std::string& path, const RecordingStatistics& statistics) {
  Json json = MakeInspectionJson(path, "recording", statistics.format, statistics.totals);
  json["sweeps"] = statistics.sweep_count;
  json["topic"] = statistics.topic ? Json(*statistics.topic) : Json();
  if (statistics.sweep_count > 0) {
    json["sensor_frame"] = statistics.first_header.frame;
    json["first_timestamp"] = statistics.first_header.stamp;
    json["last_timestamp"] = statistics.last_timestamp;
  }
  json["poses"] = Json();
  if (const std::optional<PoseSource>& source = statistics.pose_source) {
    json["poses"] = {{"source", source->odometry_topic.empty() ? "tf" : source->odometry_topic},
                     {"frame", source->frame},
                     {"missing", statistics.missing_pose_count}};
  }
  json["topics"] = Json::array();
  for (const Topic& topic : statistics.topics) {
    json["topics"].push_back(
        {{"name", topic.name}, {"type", topic.type}, {"messages", topic.message_count}});
  }
  PrintLine(SerializeJson(json));
}

void PrintRecordingAsText(const std::string& path, const RecordingStatistics& statistics) {
  const PointTotals& totals = statistics.totals;
  const std::string contents =
      statistics.topic
          ? fmt::format(", {} sweeps, {} points{}", statistics.sweep_count, totals.finite_count,
                        totals.has_intensity ? " with intensity" : "")
          : "";
  PrintLine(fmt::format("{}: {} recording{}", path, statistics.format, contents));
  if (statistics.sweep_count > 0) {
    const RosHeader& first = statistics.first_header;
    PrintLine(fmt::format("  sweeps: {}, in frame '{}', for {:.1f} s from {:.3f}",
                          *statistics.topic, first.frame, statistics.last_timestamp - first.stamp,
                          first.stamp));
  }
  if (const std::optional<PoseSource>& source = statistics.pose_source) {
    PrintLine(fmt::format("  poses: {}, in frame '{}', for {} sweeps",
                          source->odometry_topic.empty() ? "tf" : source->odometry_topic,
                          source->frame, statistics.sweep_count - statistics.missing_pose_count));
  }
  PrintNoReturnCounts(totals);
  PrintPointBounds(totals);
  Table rows = {{"  topic", "type", "messages"}};
  for (const Topic& topic : statistics.topics)
    rows.push_back({"  " + topic.name, topic.type, std::to_string(topic.message_count)});
  PrintTable(rows, 2);
}

}  // namespace

absl::Status InspectRecording(const std::string& path, const FileArguments& arguments) {
  ASSIGN_OR_RETURN(std::unique_ptr<MessageSource> source, OpenRecording(path));
  RecordingStatistics statistics{.format = std::string(source->format()),
                                 .topics = source->topics()};
  RecordingOptions options = arguments.recording_options;
  options.on_notice = [&](const std::string& notice) { PrintPoseNotice(path + ": " + notice); };
  const absl::StatusOr<std::unique_ptr<RecordingReader>> reader =
      RecordingReader::Create(std::move(source), arguments.read_options, options);
  if (reader.ok()) AddRecordedSweeps(path, options, **reader, statistics);
  (arguments.json ? PrintRecordingAsJson : PrintRecordingAsText)(path, statistics);
  // Listing the topics is how a user finds the one to select.
  if (!HasReason(reader.status(), reason::kAmbiguousTopic)) return reader.status();
  PrintDiagnostic(fmt::format("anyview: {}: {}", path, FormatError(reader.status())));
  return absl::OkStatus();
}

}  // namespace anyview::cli
