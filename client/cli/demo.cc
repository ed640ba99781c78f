#include <spdlog/spdlog.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/objects.h"
#include "client/cli/verdicts.h"
#include "client/recognition_stream.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/cloud/cloud_writer.h"
#include "core/io/files.h"
#include "core/simulate/sample_shapes.h"
#include "core/simulate/street.h"
#include "core/simulate/world/traffic.h"
#include "core/simulate/world/world.h"
#include "server/server.h"
#include "wire/site_json.h"

namespace anyview::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kScansPerClass = 40;
constexpr size_t kChunkCount = 8;
constexpr size_t kTrafficSweepCount = 150;

absl::Status FindWithBuiltInModel(const fs::path& directory, const DemoArguments& arguments) {
  const world::WorldOptions options{
      .layout = world::Layout::kCrossing,
      .lidar = world::Lidar{.beam_elevations = world::MakeUniformElevations(64, -25, 10)},
      .platform = world::Platform::kVehicle,
      .rain = 0};
  FindArguments find_arguments;
  find_arguments.files = {directory / "crossing.pcd"};
  find_arguments.search.region = Bounds{{-25, -25, -kInfinity}, {25, 25, kInfinity}};
  if (!arguments.output_directory.empty()) find_arguments.output_path = directory;
  RETURN_IF_ERROR(
      WriteCloud(find_arguments.files[0], world::SimulateSweep(options, arguments.seed).cloud));
  return RunFind(find_arguments);
}

absl::Status WriteTrainingScans(const fs::path& directory, Random& random) {
  for (const SampleShape& sample : GetSampleShapes()) {
    for (int i = 0; i < kScansPerClass; ++i) {
      const fs::path file = directory / sample.label / fmt::format("{:02}.ply", i);
      RETURN_IF_ERROR(WriteCloud(file, ScanSampleShape(sample, random)));
    }
  }
  return absl::OkStatus();
}

void PrintDemoVerdict(const Verdict& verdict) {
  constexpr int kBarWidth = 20;
  const auto filled_width =
      verdict.unknown ? 0 : static_cast<int>(std::lround(verdict.confidence() * kBarWidth));
  const char* state = verdict.settled ? "settled" : "";
  PrintLine(fmt::format("  {:5} points  [{:#<{}}{:{}}]  {:28}{}", verdict.points_used, "",
                        filled_width, "", kBarWidth - filled_width, FormatVerdictSummary(verdict),
                        verdict.final ? "final" : state));
}

absl::Status StreamUnseenObjects(const std::string& address, const fs::path& directory,
                                 Random& random) {
  size_t correct_count = 0;
  for (const SampleShape& sample : GetSampleShapes()) {
    const PointCloud scan = ScanSampleShape(sample, random);
    RETURN_IF_ERROR(WriteCloud(directory / fmt::format("{}.ply", sample.label), scan));
    PrintLine("");
    PrintLine(fmt::format("A {} that the model has not seen:", sample.label));
    RecognitionStream stream(
        address, {.name = "demo"},
        [&](const std::string& true_label, const absl::StatusOr<Verdict>& verdict) {
          if (!verdict.ok()) {
            ReportError(true_label, verdict.status());
            return;
          }
          PrintDemoVerdict(*verdict);
          correct_count +=
              verdict->final && !verdict->unknown && verdict->label() == true_label ? 1 : 0;
        });
    const size_t chunk_size = scan.size() / kChunkCount + 1;
    for (size_t i = 0; i < kChunkCount; ++i) {
      stream.Send(std::string(sample.label), SliceRows(scan, i * chunk_size, chunk_size),
                  {.last = i + 1 == kChunkCount});
      if (isatty(STDOUT_FILENO) != 0)
        std::this_thread::sleep_for(std::chrono::milliseconds(120));  // Animates the output.
    }
  }
  PrintLine("");
  PrintLine(fmt::format("{} of {} named correctly.", correct_count, GetSampleShapes().size()));
  return absl::OkStatus();
}

absl::Status FindStreetObjects(const std::string& address, const fs::path& directory,
                               bool write_outputs, Random& random) {
  PrintLine("");
  PrintLine("5. Finding these classes in a sweep of a street, from a tilted sensor on a pole");
  const Pose pose{{0, 0, 2.5}, MakeQuaternionFromRollPitchYaw(0, Radians(4), 0)};
  FindArguments find_arguments;
  find_arguments.files = {directory / "street.ply"};
  find_arguments.server.address = address;
  find_arguments.search.min_points = 50;
  if (write_outputs) find_arguments.output_path = directory;
  RETURN_IF_ERROR(WriteCloud(find_arguments.files[0],
                             SimulateSweep(MakeSampleStreet(random), kSampleLidar, pose, random)));
  return RunFind(find_arguments);
}

absl::Status CountTraffic(const fs::path& directory, const DemoArguments& arguments) {
  PrintLine("");
  PrintLine(
      "6. Tracking simulated traffic from a pole, and counting it at a line across the street");
  SimulateArguments simulate_arguments;
  simulate_arguments.traffic = true;
  simulate_arguments.sweep_count = kTrafficSweepCount;
  simulate_arguments.seed = arguments.seed;
  simulate_arguments.sensor.beams = 48;
  simulate_arguments.sensor.lowest_beam = -35;
  simulate_arguments.sensor.highest_beam = 0;
  simulate_arguments.sensor.angular_step = 0.5;
  simulate_arguments.output_path = directory / "traffic";
  RETURN_IF_ERROR(RunSimulateScenes(simulate_arguments));

  TrackArguments track_arguments;
  track_arguments.files = {simulate_arguments.output_path};
  track_arguments.site_path = directory / "site.json";
  if (!arguments.output_directory.empty()) track_arguments.report_path = directory / "traffic.html";
  const Line line{"street", {0, -world::kTrafficHalfWidth}, {0, world::kTrafficHalfWidth}};
  RETURN_IF_ERROR(WriteFile(track_arguments.site_path, FormatSiteJson({.lines = {line}})));
  RETURN_IF_ERROR(RunTrack(track_arguments));
  PrintLine("");
  PrintLine(track_arguments.report_path.empty()
                ? "To play this traffic in a browser, run the demo with --keep DIR."
                : fmt::format("To play this traffic, open {} in a browser.",
                              track_arguments.report_path));
  return absl::OkStatus();
}

absl::Status RunDemoInDirectory(const fs::path& directory, const DemoArguments& arguments) {
  PrintLine(
      "1. Finding the road users within 25 m at a simulated crossing, with the built-in model");
  RETURN_IF_ERROR(FindWithBuiltInModel(directory, arguments));
  PrintLine("");
  Random random(arguments.seed);
  PrintLine(fmt::format("2. Scanning {} kinds of object, {} of each, with a virtual lidar",
                        GetSampleShapes().size(), kScansPerClass));
  RETURN_IF_ERROR(WriteTrainingScans(directory / "scans", random));
  PrintLine("3. Training a new model on them");
  TrainArguments train_arguments;
  train_arguments.inputs = {directory / "scans"};
  train_arguments.output_path = directory / "models" / "demo.anyview";
  RETURN_IF_ERROR(RunTrain(train_arguments));
  spdlog::set_level(spdlog::level::warn);
  ASSIGN_OR_RETURN(const auto server,
                   Server::Start({.models = directory / "models", .listen = "127.0.0.1:0"}));
  PrintLine(fmt::format("4. Serving on {}, and streaming to it in scan order", server->address()));
  RETURN_IF_ERROR(StreamUnseenObjects(server->address(), directory / "unseen", random));
  RETURN_IF_ERROR(
      FindStreetObjects(server->address(), directory, !arguments.output_directory.empty(), random));
  return CountTraffic(directory, arguments);
}

}  // namespace

absl::Status RunDemo(const DemoArguments& arguments) {
  std::error_code error;
  if (!arguments.output_directory.empty()) {
    if (fs::exists(arguments.output_directory, error) &&
        !fs::is_empty(arguments.output_directory, error)) {
      return InvalidArgumentError("--keep {} is not empty: expected a new or empty directory",
                                  arguments.output_directory);
    }
    return RunDemoInDirectory(arguments.output_directory, arguments);
  }
  std::string directory = fs::temp_directory_path(error) / "anyview-demo-XXXXXX";
  if (mkdtemp(directory.data()) == nullptr)
    return absl::ErrnoToStatus(errno, "cannot create " + directory);
  const ScopedTemporaryPath temporary_directory(directory);
  return RunDemoInDirectory(directory, arguments);
}

}  // namespace anyview::cli
