#include "core/evaluate/study_trials.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/status_macros.h"
#include "core/methods/histogram/histogram_method.h"
#include "core/recognize/session.h"

namespace anyview {
namespace {

// Training views for `upright`. Experiments train one model per sensor geometry, so they use fewer.
constexpr size_t kBaselineViewsPerObject = 8000;
constexpr size_t kExperimentViewsPerObject = 2000;

using StudyModels = std::array<std::shared_ptr<const Model>, kClassifierNames.size()>;

class TrialRunner {
 public:
  TrialRunner(std::span<const Example* const> objects, std::span<const Mesh> meshes,
              const StudyOptions& options, const Execution& execution)
      : objects_(objects), meshes_(meshes), options_(options), execution_(execution) {}

  // Classifies random views from `sensor`. Models are cached by sensor geometry, and are trained
  // without noise or subsampling.
  absl::StatusOr<TrialResult> RunTrial(const SensorSpec& sensor, double value) {
    const ScanOptions scan = sensor.ResolveWithDefaults();
    const auto* voxels = std::get_if<VoxelSensor>(&scan.sensor);
    StudyModels& models =
        models_by_geometry_[voxels != nullptr ? voxels->pixel
                                              : std::get<MountedLidar>(scan.sensor).range];
    if (!models[0]) {
      RETURN_IF_ERROR(TrainModels(sensor, models));
    }
    std::vector<std::array<bool, kClassifierNames.size()>> is_correct(objects_.size() *
                                                                      options_.trials);
    execution_.ForEach("testing", is_correct.size(), [&](size_t i) {
      const size_t object = i / options_.trials;
      // The seed differs from that of the training views. As in the paper, azimuths are limited to
      // the 180° that the templates cover.
      Random random(MixBits(options_.seed) + 1, i);
      const PointCloud view = ScanMesh(meshes_[object], random.SampleUniform(0, 180), scan, random);
      for (size_t d = 0; d < models.size(); ++d) {
        const absl::StatusOr<Verdict> verdict = Classify(models[d], view);
        is_correct[i][d] = verdict.ok() && verdict->label() == objects_[object]->label;
      }
    });
    TrialResult trial{.value = value};
    for (size_t d = 0; d < models.size(); ++d) {
      trial.correct_counts[d].resize(objects_.size());
      for (size_t i = 0; i < is_correct.size(); ++i)
        trial.correct_counts[d][i / options_.trials] += is_correct[i][d] ? 1 : 0;
    }
    return trial;
  }

 private:
  absl::Status TrainModels(const SensorSpec& sensor, StudyModels& models) const {
    ASSIGN_OR_RETURN(Model templates,
                     Train(objects_, MakeStudyTrainOptions(options_, sensor, kSeparationMethodName),
                           execution_));
    models[0] = std::make_shared<Model>(templates);
    const auto& method = dynamic_cast<const HistogramMethod&>(*templates.method);
    templates.method = std::make_shared<HistogramMethod>(
        method.config(),
        TemplateClassifier{DecisionRule::kJensenShannon, method.classifier().templates});
    models[1] = std::make_shared<Model>(std::move(templates));
    TrainOptions training = MakeStudyTrainOptions(options_, sensor, kUprightMethodName);
    training.calibrate = false;
    training.upright.view_count =
        (models_by_geometry_.size() == 1 ? kBaselineViewsPerObject : kExperimentViewsPerObject) *
        objects_.size();
    ASSIGN_OR_RETURN(Model upright, Train(objects_, training, execution_));
    models[2] = std::make_shared<Model>(std::move(upright));
    return absl::OkStatus();
  }

  std::span<const Example* const> objects_;
  std::span<const Mesh> meshes_;
  const StudyOptions& options_;
  const Execution& execution_;
  std::map<double, StudyModels> models_by_geometry_;  // Keyed by pixel size or range.
};

struct ExperimentPlan {
  std::string_view name;
  std::string_view variable;
  std::optional<double> SensorSpec::* parameter;
  std::vector<double> values;
  std::optional<double> noise;
};

std::vector<ExperimentPlan> PlanExperiments(const SensorSpec& sensor) {
  const ExperimentPlan subsampling{
      "points", "mean number of points", &SensorSpec::mean_point_count, {25, 50, 100, 200, 400}};
  const auto scale_values = [](double base, std::vector<double> factors) {
    for (double& factor : factors) factor = std::round(factor * base * 1e6) / 1e6;
    return factors;
  };
  if (sensor.is_spinning()) {
    const double range = sensor.range.value_or(MountedLidar{}.range);
    return {{"range", "range (m)", &SensorSpec::range, scale_values(range, {1, 1.5, 2, 3, 4})},
            {"noise", "range noise (m)", &SensorSpec::range_noise, {0, 0.02, 0.05, 0.1}},
            subsampling};
  }
  const std::vector<double> pixels =
      scale_values(sensor.pixel.value_or(VoxelSensor{}.pixel), {1, 2, 3, 4, 5});
  return {{"pixel", "pixel (m)", &SensorSpec::pixel, pixels},
          {"pixel with noise", "pixel (m), with 88% noise", &SensorSpec::pixel, pixels,
           kPaperNoiseFraction},
          {"noise",
           "fraction of voxels displaced",
           &SensorSpec::noise,
           {0, 0.25, 0.5, kPaperNoiseFraction}},
          subsampling};
}

}  // namespace

TrainOptions MakeStudyTrainOptions(const StudyOptions& options, const SensorSpec& sensor,
                                   const std::string& method) {
  TrainOptions training{.method = method, .seed = options.seed, .sensor = sensor};
  training.sensor.noise = training.sensor.range_noise = training.sensor.mean_point_count =
      std::nullopt;
  if (method == kSeparationMethodName) training.histogram.norm = options.norm;
  // Set the geometry explicitly, because `upright` randomizes unset parameters.
  const Sensor resolved = sensor.ResolveWithDefaults().sensor;
  if (const auto* voxels = std::get_if<VoxelSensor>(&resolved)) {
    training.sensor.pixel = voxels->pixel;
    training.sensor.elevation = voxels->elevation;
  } else {
    const auto& [lidar, range, height, tilt] = std::get<MountedLidar>(resolved);
    training.sensor = {.beams = lidar.beams,
                       .lowest_beam = lidar.lowest_beam,
                       .highest_beam = lidar.highest_beam,
                       .angular_step = lidar.angular_step,
                       .range = range,
                       .height = height,
                       .tilt = tilt,
                       .ground_margin = sensor.ground_margin,
                       .occluded_fraction = sensor.occluded_fraction};
  }
  return training;
}

absl::Status RunTrials(std::span<const Example* const> objects, std::span<const Mesh> meshes,
                       const Execution& execution, Study& study) {
  TrialRunner runner(objects, meshes, study.options, execution);
  ASSIGN_OR_RETURN(study.baseline, runner.RunTrial(study.options.sensor, 0));
  for (const ExperimentPlan& plan : PlanExperiments(study.options.sensor)) {
    Experiment& experiment = study.experiments.emplace_back(
        Experiment{std::string(plan.name), std::string(plan.variable)});
    for (const double value : plan.values) {
      SensorSpec sensor = study.options.sensor;
      if (plan.noise) sensor.noise = plan.noise;
      sensor.*plan.parameter = value;
      // The experiment ends at the first value that leaves too few points to train on.
      const absl::StatusOr<TrialResult> trial = runner.RunTrial(sensor, value);
      if (!trial.ok()) break;
      experiment.trials.push_back(*trial);
    }
  }
  return absl::OkStatus();
}

}  // namespace anyview
