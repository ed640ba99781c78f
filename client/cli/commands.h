#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <string>
#include <vector>

#include "client/credentials.h"
#include "client/model_choice.h"
#include "core/detect/labeled_sweep.h"
#include "core/detect/scene.h"
#include "core/evaluate/detection_matching.h"
#include "core/evaluate/study.h"
#include "core/io/cloud/read_options.h"
#include "core/io/recording/recording_options.h"
#include "core/simulate/world/traffic.h"

// The arguments and entry point of each command. A command that reports a bad file through
// ReportError and continues returns OK; the process still exits with a nonzero status.
namespace anyview::cli {

struct ServerArguments {
  std::string address;  // Empty if no server is used.
  Credentials credentials;
};

struct FileArguments {
  std::vector<std::string> files;
  ReadOptions read_options;
  RecordingOptions recording_options;
  bool json = false;
};

absl::Status RunInspect(const FileArguments& arguments);

struct ConvertArguments {
  std::string input_path;
  std::string output_path;
  ReadOptions read_options;
  RecordingOptions recording_options;
  bool ascii = false;
};

absl::Status RunConvert(const ConvertArguments& arguments);

struct ClassifyArguments : FileArguments {
  ServerArguments server;
  ModelChoice model;  // A path, if there is no server.
  bool strip_ground = false;
  int threads = 0;
};

absl::Status RunClassify(const ClassifyArguments& arguments);

struct StreamArguments : FileArguments {
  ServerArguments server;
  ModelChoice model;
  size_t chunk_size = 100;
  size_t chunk_count = 0;  // If nonzero, it overrides chunk_size.
  bool as_views = false;
  bool strip_ground = false;
};

absl::Status RunStream(const StreamArguments& arguments);

struct FindArguments : FileArguments {
  ServerArguments server;
  ModelChoice model;  // A path, if there is no server.
  bool no_model = false;
  bool list_unknown = false;
  Search search;
  std::vector<std::string> background;  // Sweeps of the empty scene, or directories of them.
  std::string output_path;
  std::string crops;
};
absl::Status RunFind(const FindArguments& arguments);

struct TrackArguments : FileArguments {
  ServerArguments server;
  ModelChoice model;     // A path, if there is no server.
  bool compact = false;  // See TrackStreamOptions.
  std::string site_path;
  double rate = 0;  // Sweeps per second. If positive, it replaces the inputs' timestamps.
  std::string events_path;
  std::string tracks_path;
  std::string report_path;
  std::string labels_path;
  std::string export_directory;
  size_t export_stride = 1;
};
absl::Status RunTrack(const TrackArguments& arguments);

enum class VerdictFrequency : uint8_t { kEvery, kLast, kNone };

struct LoadArguments : FileArguments {
  ServerArguments server;
  ModelChoice model;
  size_t gateways = 1;
  size_t chunk = 100;
  VerdictFrequency verdicts = VerdictFrequency::kEvery;
  bool track = false;
  bool compact = false;
  size_t batch = 0;  // Objects per unary call; 0 selects streaming.
  double rate = 0;   // Requests per second per gateway; 0 keeps `window` requests in flight.
  size_t window = 1;
  double warm_up = 1;
  double seconds = 10;
};
absl::Status RunLoad(const LoadArguments& arguments);

struct DatasetArguments {
  std::string dataset_path;
  ReadOptions read_options;
  TrainOptions train;
  int threads = 0;
  bool json = false;
};

struct TrainArguments : DatasetArguments {
  std::vector<std::string> inputs;  // Sequences and data sets, instead of dataset_path.
  std::string output_path;
  std::string held_out_fold;
  std::string extended_model_path;  // If set, the classes are added to this model.
  std::string base_model;           // If set, the file or built-in model that is fine-tuned.
  std::vector<std::string> clutter_labels;
  LabeledRegion labeled_region;
  bool simulated = false;
  bool no_detector = false;
  double effort = 1;
};

absl::Status RunTrain(const TrainArguments& arguments);

struct RemoveArguments {
  std::string model_path;
  std::vector<std::string> labels;
  std::string output_path;
  double unknown_rate = TrainOptions{}.unknown_rate;
};

absl::Status RunRemove(const RemoveArguments& arguments);

struct EvaluateArguments : DatasetArguments {
  std::string model_path;
  std::string fold;
  size_t fold_count = 4;
  bool rotate = false;
  size_t repeat_count = 1;
  std::vector<std::string> sweeps;
  bool paper = false;
  bool timing = false;
  std::string predictions_path;
  std::string descriptors_path;
  std::string report_path;

  std::vector<std::string> more_sequence_paths;  // After dataset_path.
  ScoringOptions scoring;
  bool track = false;
  double rate = 0;  // If positive, sweeps per second, instead of the timestamps.
  // The name of a given option that applies only to objects, or only to sequences; or empty.
  std::string given_object_option;
  std::string given_sequence_option;
};

absl::Status RunEvaluate(const EvaluateArguments& arguments);

struct ModelsArguments {
  std::vector<std::string> models;  // Files and directories, or model names on the server.
  ServerArguments server;
  bool json = false;
};

absl::Status RunModels(const ModelsArguments& arguments);

struct SimulateArguments {
  std::vector<std::string> objects;
  ReadOptions read_options;
  SensorSpec sensor;
  std::vector<double> azimuths;
  size_t views = 1;  // The number of random azimuths, if `azimuths` is empty.
  uint64_t seed = 1;
  std::string output_path;
  std::string output_format = "ply";
  std::string picture;
  int threads = 0;
  size_t scene_count = 0;  // If positive, whole scenes are simulated instead of views.
  size_t sweep_count = 1;  // For each scene, and for each sensor.
  std::optional<world::Layout> layout;
  bool traffic = false;  // One street with continuous traffic is simulated instead of views.
  size_t sensor_count = 1;
};

absl::Status RunSimulate(const SimulateArguments& arguments);
absl::Status RunSimulateScenes(const SimulateArguments& arguments);

struct StudyArguments {
  std::vector<std::string> objects;
  ReadOptions read_options;
  StudyOptions options;
  std::string output_path = "study.html";
  bool paper = false;
  bool json = false;
  int threads = 0;
};

absl::Status RunStudyCommand(const StudyArguments& arguments);

struct DemoArguments {
  std::string output_directory;  // If empty, a temporary directory is used.
  uint64_t seed = 1;
};

absl::Status RunDemo(const DemoArguments& arguments);

}  // namespace anyview::cli
