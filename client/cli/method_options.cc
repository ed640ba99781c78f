#include "client/cli/method_options.h"

#include "client/cli/shared_options.h"
#include "core/methods/registry.h"

namespace anyview::cli {
namespace {

void AddUprightOptions(CLI::App& app, TrainOptions& train) {
  CLI::App& group = *app.add_option_group("Method upright");
  group.add_flag("--intensity", train.upright.use_intensity,
                 "Use intensity too; the model then requires it, on the same scale");
}

void AddHistogramOptions(CLI::App& app, TrainOptions& train) {
  CLI::App& group = *app.add_option_group("Methods separation and range");
  AddChoiceOption<DecisionRule>(
      group, "--decision", train.histogram.decision_rule,
      {{"vote", DecisionRule::kVote}, {"jsd", DecisionRule::kJensenShannon}},
      "Decision rule: a vote of the bins (default), or the minimum Jensen-Shannon divergence");
  AddNormOption(group, train.histogram.norm);
  group.add_flag("--align-to-sensor", train.histogram.align_to_sensor,
                 "separation: align the voxels to the line of sight; requires the sensor position");
}

void AddWholeShapeOptions(CLI::App& app, TrainOptions& train) {
  CLI::App& group = *app.add_option_group("Methods vhog and any-pose");
  group.add_flag("--aligned", train.whole_shape.aligned,
                 "Shapes have a known pose: skip pose normalization");
}

void AddVhogOptions(CLI::App& app, TrainOptions& train) {
  CLI::App& group = *app.add_option_group("Method vhog");
  group.add_option("--grid", train.vhog.layout.grid_size, "Grid size, in voxels per side")
      ->capture_default_str();
  group.add_option("--cell", train.vhog.layout.cell_size,
                   "Cell size, in voxels per side (default: a fifth of --grid)");
  group.add_option("--block", train.vhog.layout.block_size, "Block size, in cells per side")
      ->capture_default_str();
  group.add_option("--block-step", train.vhog.layout.block_stride, "Block stride, in cells")
      ->capture_default_str();
  group.add_option("--polar-bins", train.vhog.layout.polar_bins, "Number of polar angle bins")
      ->capture_default_str()
      ->check(CLI::Range(1, 72));
  group.add_option("--azimuth-bins", train.vhog.layout.azimuth_bins,
                   "Number of azimuth bins (default: twice --polar-bins)");
  ReducedOptions& reduction = train.vhog.reduction;
  group
      .add_option("--components", reduction.component_count,
                  "Number of principal components; 0 disables the PCA")
      ->capture_default_str()
      ->check(CLI::Range(0, 4096));
  AddChoiceOption<ReducedOptions::Head>(
      group, "--classifier", reduction.head,
      {{"svm", ReducedOptions::Head::kSvm}, {"network", ReducedOptions::Head::kNetwork}},
      "An SVM (default), or a neural network with one hidden layer");
  group.add_option("--cost", reduction.cost, "Regularization parameter C of the SVM")
      ->capture_default_str()
      ->check(CLI::Range(1e-6, 1e6));
  group.add_option("--hidden", reduction.hidden_size, "Number of hidden units of the network")
      ->capture_default_str()
      ->check(CLI::Range(1, 4096));
}

}  // namespace

void AddMethodOptions(CLI::App& app, TrainOptions& train) {
  // Fails to compile when TrainOptions gains a member. Add that member's flags, and then list it.
  [[maybe_unused]] const auto& [method_name, seed, lattice_step, cell_cap, unknown_rate, sensor,
                                render_clouds, calibrate, upright, histogram, whole_shape, vhog] =
      train;
  CLI::App& group = *app.add_option_group("Method");
  std::map<std::string, std::string> method_names;
  for (const MethodRegistration* method : GetRegisteredMethods())
    method_names.emplace(method->name, method->name);
  AddChoiceOption(group, "--method", train.method, method_names,
                  fmt::format("Classification method (default: {})", train.method));
  group.add_option("--lattice", train.lattice_step, "Cell size, in metres (upright: 0.025)");
  group.add_option("--cell-cap", train.cell_cap,
                   "Maximum number of cells per view (upright: 1024)");
  AddUprightOptions(app, train);
  AddHistogramOptions(app, train);
  AddWholeShapeOptions(app, train);
  AddVhogOptions(app, train);
  AddSensorOptions(
      app, train.sensor,
      "Sensor for scanning meshes (upright randomizes the options that are not given)");
}

void AddNormOption(CLI::App& app, int& norm) {
  app.add_option("--norm", norm, "separation: order of the p-norm; 1 is taxicab, 2 is Euclidean")
      ->capture_default_str()
      ->check(CLI::Range(1, kMaxNorm));
}

void ExcludeModelOptions(CLI::App& app, CLI::Option& option) {
  for (const char* name : {"--method", "--lattice", "--cell-cap", "--intensity", "--decision",
                           "--norm", "--align-to-sensor"}) {
    option.excludes(app.get_option(name));
  }
}

std::vector<ExperimentSpec> ConfigurePaperExperiments(EvaluationOptions& options) {
  options.train.method = kVhogMethodName;
  options.train.calibrate = false;
  options.rotate = true;
  options.measure_time = true;
  const std::string classifiers = "classifier=svm,network";
  return {{"1. Voxel grid and principal components",
           {classifiers, "grid=20,30,40", "components=0,10,25,50,100,200"}},
          {"2. Angle bins", {classifiers, "polar-bins=2,3,4,6"}},
          {"3. Hidden neurons", {"classifier=network", "hidden=16,32,64,128,256"}},
          {"4. Pose normalisation", {"rotate=true,false", "aligned=false,true"}},
          {"5. Time of each stage", {classifiers, "grid=20,30", "components=0,100"}}};
}

}  // namespace anyview::cli
