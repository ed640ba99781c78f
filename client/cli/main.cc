#include <memory>
#include <sstream>

#include "client/cli/console.h"
#include "client/cli/evaluate_sweeps.h"
#include "client/cli/evaluate_sweeps_options.h"
#include "client/cli/labeled_region_options.h"
#include "client/cli/method_options.h"
#include "client/cli/process.h"
#include "client/cli/shared_options.h"

namespace anyview::cli {
namespace {

constexpr const char* kLocalModelHelp =
    "Model file (default: the built-in model, road); with --server, a model name";

template <typename Arguments>
struct Command {
  CLI::App& app;
  Arguments& arguments;
};

template <typename Arguments>
Command<Arguments> AddCommand(CLI::App& root, const std::string& name, const std::string& help,
                              absl::Status (*run)(const Arguments&)) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& app = *root.add_subcommand(name, help);
  app.callback([arguments, run] {
    if (const absl::Status status = run(*arguments); !status.ok()) ReportError(status);
  });
  return {app, *arguments};
}

void AddModelOptions(CLI::App& app, ModelChoice& model, const std::string& help) {
  app.add_option("--model", model.name, help);
  app.add_option("--model-version", model.version, "Fail unless the model has this version");
}

void AddStripGroundOption(CLI::App& app, bool& strip_ground) {
  app.add_flag("--strip-ground", strip_ground,
               "Remove ground points around a roughly segmented object");
}

void AddFileCommands(CLI::App& root) {
  auto [inspect, inspect_arguments] = AddCommand(
      root, "inspect",
      "Print the format, point count and bounds of files, and a recording's topics", RunInspect);
  AddFileOptions(inspect, inspect_arguments);
  AddRecordingOptions(inspect, inspect_arguments.recording_options);
  inspect.get_option("FILE")->description(
      "Point files, mesh files or recordings; - is standard input");

  auto [convert, convert_arguments] =
      AddCommand(root, "convert", "Write a cloud as PLY, PCD or CSV, or a recording as a sequence",
                 RunConvert);
  convert
      .add_option("FROM", convert_arguments.input_path,
                  "Input point file or recording; - is standard input")
      ->required();
  convert
      .add_option("TO", convert_arguments.output_path,
                  "Output .ply, .pcd or .csv file; for a recording, a new directory")
      ->required();
  convert.add_flag("--ascii", convert_arguments.ascii, "Write PLY or PCD as text");
  AddReadOptions(convert, convert_arguments.read_options);
  AddRecordingOptions(convert, convert_arguments.recording_options);
}

void AddDetectorTrainOptions(CLI::App& app, TrainArguments& arguments, CLI::Option* add_to) {
  CLI::App& group = *app.add_option_group("Detector");
  group
      .add_option("--base", arguments.base_model,
                  "Fine-tune this model file, or the built-in model: road")
      ->type_name("MODEL")
      ->excludes(add_to);
  group
      .add_flag("--simulated", arguments.simulated,
                "Learn car, cyclist, pedestrian and truck from simulated scenes")
      ->excludes(add_to);
  group
      .add_option("--clutter", arguments.clutter_labels,
                  "Treat the examples and boxes with this label as clutter; repeatable")
      ->type_name("LABEL")
      ->allow_extra_args(false)
      ->excludes(add_to);
  CLI::Option* no_detector = group.add_flag("--no-detector", arguments.no_detector,
                                            "Train only the classifier, which is faster");
  group
      .add_option("--effort", arguments.effort,
                  "Factor on the detector's sweep count and optimizer step count")
      ->type_name("FACTOR")
      ->capture_default_str()
      ->check(CLI::Range(0.01, 1000.0).description(""))
      ->excludes(add_to)
      ->excludes(no_detector);
}

void AddTrainingCommands(CLI::App& root) {
  auto [train, train_arguments] =
      AddCommand(root, "train", "Train a model on labelled sweeps, scans or meshes", RunTrain);
  train.add_option("INPUT", train_arguments.inputs,
                   "Sequences, directories with one subdirectory per class, or CSV manifests");
  train.add_option("--out", train_arguments.output_path, "Output model file")
      ->type_name("NAME.anyview")
      ->required();
  train
      .add_option("--hold-out", train_arguments.held_out_fold,
                  "Exclude this fold of the manifest from training")
      ->type_name("FOLD");
  CLI::Option* add_to =
      train
          .add_option("--add-to", train_arguments.extended_model_path,
                      "Add the classes of INPUT to this model, whose classes must be independent")
          ->type_name("MODEL");
  AddJsonOption(train, train_arguments.json);
  AddThreadsOption(train, train_arguments.threads);
  AddDetectorTrainOptions(train, train_arguments, add_to);
  AddLabeledRegionOptions(train, train_arguments.labeled_region);
  AddTrainOptions(train, train_arguments.train);
  AddReadOptions(train, train_arguments.read_options);
  ExcludeModelOptions(train, *add_to);

  auto [remove, remove_arguments] = AddCommand(
      root, "remove", "Remove classes from a model whose classes are independent", RunRemove);
  remove.add_option("MODEL", remove_arguments.model_path, "Input model file")->required();
  remove.add_option("LABEL", remove_arguments.labels, "Labels of the classes to remove")
      ->required();
  remove.add_option("--out", remove_arguments.output_path, "Output model file")
      ->type_name("NAME.anyview")
      ->required();
  AddUnknownRateOption(remove, remove_arguments.unknown_rate);

  auto [models, models_arguments] =
      AddCommand(root, "models", "Describe model files, or a server's models", RunModels);
  models.add_option("MODEL", models_arguments.models,
                    "Model files or directories; with --server, model names");
  AddServerOptions(models, models_arguments.server);
  AddJsonOption(models, models_arguments.json);
}

void AddEvaluateCommand(CLI::App& root) {
  auto [evaluate, evaluate_arguments] =
      AddCommand(root, "evaluate", "Test a model, or cross-validate training", DispatchEvaluate);
  evaluate.add_option("--model", evaluate_arguments.model_path,
                      "Test this model file instead of training");
  evaluate.add_option("--fold", evaluate_arguments.fold, "Test only this fold of the manifest");
  evaluate
      .add_option("--folds", evaluate_arguments.fold_count,
                  "Number of random folds, if DATA declares neither folds nor a split")
      ->capture_default_str()
      ->check(CLI::Range(2, 1000));
  AddDatasetOptions(evaluate, evaluate_arguments);
  evaluate.add_flag("--rotate", evaluate_arguments.rotate,
                    "Apply a uniformly random 3D rotation to each test object");
  CLI::Option* repeats =
      evaluate
          .add_option("--repeats", evaluate_arguments.repeat_count,
                      "Number of runs with successive seeds, for a mean and standard deviation")
          ->capture_default_str()
          ->check(CLI::Range(1, 1000));
  CLI::Option* sweep = evaluate
                           .add_option("--sweep", evaluate_arguments.sweeps,
                                       "Evaluate each value of a training option, such as "
                                       "components=50,100; repeat for a grid search")
                           ->type_name("NAME=VALUES")
                           ->allow_extra_args(false)
                           ->excludes("--model");
  CLI::Option* paper = evaluate
                           .add_flag("--paper", evaluate_arguments.paper,
                                     "Reproduce the five experiments of the 3DVHOG paper")
                           ->excludes("--model")
                           ->excludes(sweep)
                           ->excludes(evaluate.get_option("--method"));
  evaluate.add_flag("--timing", evaluate_arguments.timing,
                    "Time each classification stage, on one thread");
  evaluate
      .add_option("--predictions", evaluate_arguments.predictions_path,
                  "Write each test object's verdict")
      ->type_name("FILE.csv");
  evaluate
      .add_option("--descriptors", evaluate_arguments.descriptors_path,
                  "Write each test object's feature vector, in the order of --predictions")
      ->type_name("FILE.npy")
      ->excludes(sweep)
      ->excludes(paper)
      ->excludes(repeats);
  evaluate
      .add_option("--report", evaluate_arguments.report_path,
                  "Write an HTML report with plots, and the confusion matrix or the worst cases")
      ->type_name("FILE.html");
  AddSweepEvaluationOptions(evaluate, evaluate_arguments);
}

void AddClassificationCommands(CLI::App& root) {
  auto [classify, classify_arguments] = AddCommand(
      root, "classify", "Classify segmented objects, in process or on a server", RunClassify);
  AddModelOptions(classify, classify_arguments.model, kLocalModelHelp);
  AddServerOptions(classify, classify_arguments.server);
  AddStripGroundOption(classify, classify_arguments.strip_ground);
  AddThreadsOption(classify, classify_arguments.threads);
  AddFileOptions(classify, classify_arguments);

  auto [stream, stream_arguments] = AddCommand(
      root, "stream", "Send objects to a server in chunks, and print every verdict", RunStream);
  AddModelOptions(stream, stream_arguments.model, "Model name; required if the server has several");
  AddServerOptions(stream, stream_arguments.server)->required();
  CLI::Option* chunk =
      stream.add_option("--chunk", stream_arguments.chunk_size, "Number of points per chunk")
          ->capture_default_str()
          ->check(CLI::Range(1, 1 << 30));
  stream
      .add_option("--chunks", stream_arguments.chunk_count,
                  "Split each file into this many equal chunks instead")
      ->check(CLI::Range(1, 1 << 20))
      ->excludes(chunk);
  stream.add_flag("--views", stream_arguments.as_views, "Treat the files as views of one object");
  AddStripGroundOption(stream, stream_arguments.strip_ground);
  AddFileOptions(stream, stream_arguments);

  auto [demo, demo_arguments] = AddCommand(
      root, "demo", "Detect, train, serve, stream, and count traffic, in simulation", RunDemo);
  demo.add_option("--keep", demo_arguments.output_directory,
                  "Keep the scans, the model and a report page in this new directory")
      ->type_name("DIR");
  AddSeedOption(demo, demo_arguments.seed);
}

void AddFindCommand(CLI::App& root) {
  auto [find, find_arguments] =
      AddCommand(root, "find", "Detect and classify the objects in whole sweeps", RunFind);
  AddModelOptions(find, find_arguments.model, kLocalModelHelp);
  AddServerOptions(find, find_arguments.server);
  find.add_flag("--no-model", find_arguments.no_model, "Report clusters without classifying them")
      ->excludes("--model", "--model-version", "--server");
  find.add_flag("--all", find_arguments.list_unknown, "List unknown objects in the table too");
  Search& search = find_arguments.search;
  AddParsedOption(
      find, "--region", search.region, ParseRegion,
      "Report only objects centred in xmin,ymin,xmax,ymax or xmin,ymin,zmin,xmax,ymax,zmax");
  find.add_option("--min-points", search.min_points, "Minimum number of points per object")
      ->capture_default_str()
      ->check(CLI::Range(1, 1 << 30));
  find.add_option("--min-size", search.min_size,
                  "Minimum length of an object's longest side, in metres")
      ->check(CLI::NonNegativeNumber);
  find.add_option("--max-size", search.max_size,
                  "Maximum length of an object's longest side, in metres")
      ->check(CLI::PositiveNumber);
  find.add_option("--background", find_arguments.background,
                  "Sweeps of the empty scene from the same fixed sensor, or a directory of them")
      ->type_name("SWEEP");
  find.add_option("--out", find_arguments.output_path,
                  "Output directory, or for one sweep a .ply, .pcd or .csv file, for the cloud "
                  "coloured by class and a .png of the same name");
  find.add_option("--crops", find_arguments.crops,
                  "Write each object's levelled points to this directory")
      ->type_name("DIR");
  AddFileOptions(find, find_arguments);
  AddRecordingOptions(find, find_arguments.recording_options);
  find.get_option("FILE")->description(
      "Sweeps, directories of sweeps, sequences or recordings; - is standard input");
}

void AddTrackCommand(CLI::App& root) {
  auto [track, track_arguments] = AddCommand(
      root, "track", "Track objects through sweeps, and count them at lines and zones", RunTrack);
  AddModelOptions(track, track_arguments.model, kLocalModelHelp);
  CLI::Option* server = AddServerOptions(track, track_arguments.server);
  track
      .add_flag("--compact", track_arguments.compact,
                "Send points rounded to centimetres, in 2 to 4 bytes each")
      ->needs(server);
  const auto add_path_option = [&app = track](const std::string& name, std::string& path,
                                              const std::string& type, const std::string& help) {
    return app.add_option(name, path, help)->type_name(type);
  };
  add_path_option("--site", track_arguments.site_path, "FILE.json",
                  "Lines and zones to count at, and masks");
  track
      .add_option("--rate", track_arguments.rate,
                  "Sweeps per second, for files without timestamps; it replaces any others")
      ->type_name("HZ")
      ->check(CLI::Range(0.2, 1000.0).description(""));
  add_path_option("--events", track_arguments.events_path, "FILE.csv",
                  "Write each line crossing, zone entry and zone exit");
  add_path_option("--tracks", track_arguments.tracks_path, "FILE.csv",
                  "Write one row for each track, with a label to correct for --labels");
  add_path_option("--report", track_arguments.report_path, "FILE.html",
                  "Write a page that plays the sweeps, and edits the site and the labels");
  add_path_option("--labels", track_arguments.labels_path, "FILE.csv",
                  "Corrected labels by track_id, for --export, --report and --tracks");
  CLI::Option* export_directory =
      add_path_option("--export", track_arguments.export_directory, "DIR",
                      "Write a labelled sequence for `train` to this new directory");
  track.add_option("--export-every", track_arguments.export_stride, "Export every Nth sweep")
      ->type_name("N")
      ->capture_default_str()
      ->check(CLI::Range(1, 1 << 30).description(""))
      ->needs(export_directory);
  AddFileOptions(track, track_arguments);
  AddRecordingOptions(track, track_arguments.recording_options);
  track.get_option("FILE")->description(
      "Recordings, sequences, or sweeps and directories of sweeps, in order of time");
}

void AddLoadCommand(CLI::App& root) {
  auto [load, load_arguments] = AddCommand(
      root, "load", "Load-test a server, and report its throughput and latency", RunLoad);
  AddModelOptions(load, load_arguments.model, "Model name; required if the server has several");
  AddServerOptions(load, load_arguments.server)->required();
  const auto add_bounded_option = [&app = load](const std::string& name, auto& value, double min,
                                                double max, const std::string& help) {
    return app.add_option(name, value, help)
        ->capture_default_str()
        ->check(CLI::Range(min, max).description(""));
  };
  add_bounded_option("--gateways", load_arguments.gateways, 1, 20000,
                     "Number of connections, each with one stream");
  CLI::Option* chunk =
      add_bounded_option("--chunk", load_arguments.chunk, 1, 1 << 22, "Number of points per chunk");
  AddChoiceOption<VerdictFrequency>(
      load, "--verdicts", load_arguments.verdicts,
      {{"every", VerdictFrequency::kEvery},
       {"last", VerdictFrequency::kLast},
       {"none", VerdictFrequency::kNone}},
      "Request a verdict for every chunk (default), for an object's last chunk, or for none");
  add_bounded_option("--batch", load_arguments.batch, 0, 4096,
                     "Send unary Classify calls with this many objects instead of streaming")
      ->excludes(chunk)
      ->excludes("--verdicts");
  load.add_flag("--track", load_arguments.track,
                "Send sweeps on Track streams, one sensor per gateway; --rate is in hertz")
      ->excludes(chunk)
      ->excludes("--verdicts")
      ->excludes("--batch");
  load.add_flag("--compact", load_arguments.compact,
                "Round the sweeps to centimetres and compress them")
      ->needs("--track");
  CLI::Option* rate =
      add_bounded_option("--rate", load_arguments.rate, 0, 1e6,
                         "Requests per second per gateway; 0 sends the next request on each reply");
  add_bounded_option("--window", load_arguments.window, 1, 1024,
                     "Number of in-flight requests per gateway, without --rate")
      ->excludes(rate);
  add_bounded_option("--warm-up", load_arguments.warm_up, 0, 3600,
                     "Duration of the unmeasured warm-up phase, in seconds");
  add_bounded_option("--seconds", load_arguments.seconds, 0.01, 3600,
                     "Duration of the measured phase, in seconds");
  AddFileOptions(load, load_arguments);
  AddRecordingOptions(load, load_arguments.recording_options);
  load.get_option("FILE")->required(false)->description(
      "Objects to send, or with --track a sequence (default: simulated ones)");
}

void AddSceneOptions(CLI::App& simulate, SimulateArguments& arguments) {
  CLI::Option* scenes =
      simulate
          .add_option("--scenes", arguments.scene_count,
                      "Write this many labelled procedural scenes, which include each OBJECT")
          ->check(CLI::Range(1, 100000))
          ->excludes("--azimuth", "--views", "--picture", "--out-format");
  CLI::Option* traffic =
      simulate
          .add_flag("--traffic", arguments.traffic,
                    "Write a labelled street with queues at a signal; each OBJECT drives in it")
          ->excludes("--azimuth", "--views", "--picture", "--out-format", "--scenes");
  simulate
      .add_option("--sweeps", arguments.sweep_count,
                  "Sweeps at 10 Hz, of each of --scenes or of --traffic")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000000));
  simulate.add_option("--sensors", arguments.sensor_count, "Sensors that watch --traffic")
      ->capture_default_str()
      ->check(CLI::Range(size_t{1}, world::kMaxTrafficSensorCount))
      ->needs(traffic);
  const std::vector<std::string> layouts(world::kLayoutNames.begin(), world::kLayoutNames.end());
  simulate
      .add_option_function<std::string>(
          "--layout",
          [&arguments](const std::string& name) {
            arguments.layout = static_cast<world::Layout>(
                std::ranges::find(world::kLayoutNames, name) - world::kLayoutNames.begin());
          },
          "The layout of every scene")
      ->check(CLI::IsMember(layouts))
      ->needs(scenes);
}

void AddSimulationCommands(CLI::App& root) {
  constexpr const char* kObjectHelp = "Meshes or dense clouds, or sample:car, sample:person, ...";
  auto [simulate, simulate_arguments] =
      AddCommand(root, "simulate", "Scan objects with a virtual lidar", RunSimulate);
  simulate.add_option("OBJECT", simulate_arguments.objects, kObjectHelp);
  simulate.add_option("--out", simulate_arguments.output_path,
                      "A .ply, .pcd or .csv file for one view, or a new directory for a data set");
  simulate
      .add_option("--out-format", simulate_arguments.output_format,
                  "Format of the files in the output directory")
      ->capture_default_str()
      ->check(CLI::IsMember({"ply", "pcd", "csv"}));
  simulate
      .add_option("--picture", simulate_arguments.picture, "Write an image of the first 24 views")
      ->type_name("FILE.png");
  CLI::Option* azimuth =
      simulate
          .add_option("--azimuth", simulate_arguments.azimuths,
                      "View azimuths in degrees, such as 0,45,90; 0 looks along +x")
          ->delimiter(',')
          ->allow_extra_args(false);
  simulate.add_option("--views", simulate_arguments.views, "Number of views from random azimuths")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000000))
      ->excludes(azimuth);
  AddSceneOptions(simulate, simulate_arguments);
  AddSeedOption(simulate, simulate_arguments.seed);
  AddThreadsOption(simulate, simulate_arguments.threads);
  AddSensorOptions(simulate, simulate_arguments.sensor, "Sensor");
  AddReadOptions(simulate, simulate_arguments.read_options);

  auto [study, study_arguments] =
      AddCommand(root, "study", "Report whether a sensor can distinguish objects", RunStudyCommand);
  study.add_option("OBJECT", study_arguments.objects, kObjectHelp)->required();
  study
      .add_option(
          "--out", study_arguments.output_path,
          "Output HTML report; the results are also written to a .json file of the same name")
      ->capture_default_str();
  study
      .add_option("--trials", study_arguments.options.trials,
                  "Number of random views per object in each experiment")
      ->capture_default_str()
      ->check(CLI::Range(1, 10000));
  study.add_flag(
      "--paper", study_arguments.paper,
      "Reproduce Watson's experiments on a car, a forklift and a forklift without forks");
  study.add_flag("--json", study_arguments.json, "Print the results as JSON");
  AddNormOption(study, study_arguments.options.norm);
  AddSeedOption(study, study_arguments.options.seed);
  AddThreadsOption(study, study_arguments.threads);
  AddSensorOptions(study, study_arguments.options.sensor, "Sensor");
  AddReadOptions(study, study_arguments.read_options);
}

// Prints the help, the version or a usage error, and returns the exit status.
int ReportParseError(const CLI::App& app, const CLI::ParseError& error) {
  if (error.get_exit_code() != 0) {
    PrintDiagnostic(error.what());
    PrintDiagnostic("Run with --help for more information.");
    return error.get_exit_code();
  }
  std::stringstream text;
  app.exit(error, text);
  for (std::string line; std::getline(text, line);) PrintLine(line);
  return 0;
}

}  // namespace
}  // namespace anyview::cli

int main(int argc, char** argv) {
  anyview::cli::InitializeProcess();
  CLI::App app("Classifies the objects in lidar point clouds, from any viewpoint.", "anyview");
  app.set_version_flag("--version", ANYVIEW_VERSION);
  app.require_subcommand(0, 1);
  anyview::cli::AddFileCommands(app);
  anyview::cli::AddTrainingCommands(app);
  anyview::cli::AddEvaluateCommand(app);
  anyview::cli::AddClassificationCommands(app);
  anyview::cli::AddFindCommand(app);
  anyview::cli::AddTrackCommand(app);
  anyview::cli::AddLoadCommand(app);
  anyview::cli::AddSimulationCommands(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return anyview::cli::ReportParseError(app, error);
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return 1;
  }
  return anyview::cli::HasFailed() ? 1 : 0;
}
