#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/sort.h"
#include "core/base/status_macros.h"
#include "core/methods/upright/upright_method.h"
#include "core/ml/fit/kernel_fit.h"
#include "core/train/arrival.h"
#include "core/train/augment.h"
#include "core/train/calibrate.h"
#include "core/train/sample_plan.h"
#include "core/train/trainer.h"

namespace anyview {
namespace {

// Each draw from a source yields two complete views, then two partial ones.
constexpr size_t kSamplesPerDraw = 4;

// Returns a high quantile, because the maximum would be set by a single retroreflector.
absl::StatusOr<float> EstimateFullIntensity(std::span<const Example* const> examples) {
  std::vector<float> values;
  for (const Example* example : examples) {
    const std::vector<float>& intensity = example->shape.cloud.intensity;
    for (size_t i = 0; i < intensity.size(); i += intensity.size() / 64 + 1) {
      if (std::isfinite(intensity[i]) && intensity[i] > 0) values.push_back(intensity[i]);
    }
  }
  if (values.empty()) {
    return MakeError(Reason{"NO_TRAINING_INTENSITY", absl::StatusCode::kInvalidArgument},
                     "upright.use_intensity is set, but no example has an intensity above zero");
  }
  return ComputeQuantile(std::move(values), 0.995);
}

// Sets the kind and features of the kSamplesPerDraw `samples`. If `include_original`, the first is
// not augmented.
void DrawSamples(const TrainingSource& source, bool include_original,
                 const TrainingContext& context, Random& random, std::span<Sample> samples) {
  const double step = context.untrained->lattice_step();
  const auto fill_sample = [&](const PointCloud& cloud, Sample::Kind kind, Sample& sample) {
    sample.kind = kind;
    sample.features = context.ExtractFeatureValues(cloud);
  };
  const PointCloud view = source.SampleView(context.options.sensor, random);
  // A simulated scan is far cleaner than a real one, so its augmented views count as typical.
  const Sample::Kind augmented_kind =
      source.is_rendered() ? Sample::Kind::kTypical : Sample::Kind::kAugmented;
  if (include_original) {
    fill_sample(view, Sample::Kind::kTypical, samples[0]);
  } else {
    fill_sample(AugmentScan(view, step, random), augmented_kind, samples[0]);
  }
  fill_sample(AugmentScan(view, step, random), augmented_kind, samples[1]);

  if (!context.options.calibrate) return;
  const PointCloud subsampled = SubsamplePoints(view, kMaxTrainingPointCount, random);
  for (Sample& sample : samples.subspan(2)) {
    const ArrivalPattern pattern = kArrivalPatterns[random.SampleIndex(kSimulatedPatternCount)];
    std::vector<size_t> rows = SampleArrivalOrder(subsampled, pattern, step, random);
    rows.resize(
        static_cast<size_t>(static_cast<double>(rows.size()) * random.SampleUniform(0.05, 0.9)));
    fill_sample(ApplyRandomYawAndShift(SelectRows(subsampled, rows), step, random),
                Sample::Kind::kPartial, sample);
  }
}

// Returns the samples of all sources, except those with too few points for features.
std::vector<Sample> GenerateSamples(std::span<const SourcePlan> plan,
                                    const TrainingContext& context) {
  std::vector<size_t> source_indices;  // One for each draw.
  for (size_t i = 0; i < plan.size(); ++i)
    source_indices.insert(source_indices.end(), (plan[i].view_count + 1) / 2, i);

  std::vector<Sample> samples(source_indices.size() * kSamplesPerDraw);
  context.execution.ForEach("extracting features", source_indices.size(), [&](size_t i) {
    const size_t source_index = source_indices[i];
    const TrainingSource& source = context.set.sources[source_index];
    const std::span drawn = std::span(samples).subspan(i * kSamplesPerDraw, kSamplesPerDraw);
    std::ranges::fill(drawn, Sample{.label = source.label, .fold = plan[source_index].fold});
    Random random(context.options.seed, i);
    const bool is_first_draw = i == 0 || source_indices[i - 1] != source_index;
    DrawSamples(source, source.is_rendered() || is_first_draw, context, random, drawn);
  });
  std::erase_if(samples, [](const Sample& sample) { return sample.features.empty(); });
  return samples;
}

// Without these negative examples, sparse noise is classified as the class of the nearest size.
std::vector<std::vector<float>> GenerateClutterFeatures(const UprightConfig& config,
                                                        const TrainingContext& context) {
  constexpr size_t kViewsPerClutterSample = 50;
  const size_t view_count = context.options.upright.view_count;
  Random random(context.options.seed, view_count << 32);
  std::vector<std::vector<float>> clutter;
  for (size_t i = 0; i < view_count / kViewsPerClutterSample; ++i) {
    PointCloud cloud = GenerateClutter(config.lattice_step, random);
    for (float& intensity : cloud.intensity) intensity *= config.full_intensity.value_or(1);
    std::vector<float> features = context.ExtractFeatureValues(cloud);
    if (!features.empty()) clutter.push_back(std::move(features));
  }
  return clutter;
}

// Element i < kInnerFoldCount is fitted, embedding included, without the samples of fold i; it is
// empty if that fold is. The last element is fitted to all samples.
std::vector<KernelClassifier> FitFoldClassifiers(std::span<const Sample> samples,
                                                 std::span<const std::vector<float>> clutter,
                                                 const TrainingContext& context) {
  const TrainOptions& options = context.options;
  std::vector<KernelClassifier> classifiers(kInnerFoldCount + 1);
  const size_t task_count = options.calibrate ? classifiers.size() : 1;
  context.execution.ForEach("fitting", task_count, [&](size_t task) {
    const size_t fold = kInnerFoldCount - task;  // The longest task starts first.
    const bool is_inner_fold = fold < kInnerFoldCount;
    if (is_inner_fold && std::ranges::count(samples, fold, &Sample::fold) == 0) return;
    std::vector<const Sample*> selected;
    Random random(options.seed, fold);
    for (const Sample& sample : samples) {
      // Half of the augmented samples give nearly the same classifier in half the time.
      if (!is_inner_fold || (sample.fold != fold && (sample.kind == Sample::Kind::kTypical ||
                                                     random.SampleBernoulli(0.5))))
        selected.push_back(&sample);
    }
    const auto is_complete = [](const Sample* sample) {
      return sample->kind != Sample::Kind::kPartial;
    };
    if (std::ranges::any_of(selected, is_complete)) {
      classifiers[fold] =
          FitKernelClassifier(selected, clutter, context.set.classes.size(), options.seed);
    }
  });
  return classifiers;
}

class UprightTrainer final : public Trainer {
 public:
  std::vector<MethodOption> ListModifiedOptions(const TrainOptions& options) const override {
    if (!options.upright.use_intensity) return {};
    return {{"upright.use_intensity", "MISPLACED_INTENSITY"}};
  }

  absl::StatusOr<std::shared_ptr<const Method>> CreateMethod(
      const TrainOptions& options, std::span<const Example* const> examples) const override {
    UprightConfig config;
    config.lattice_step = options.lattice_step.value_or(config.lattice_step);
    config.cell_cap = options.cell_cap.value_or(config.cell_cap);
    if (options.upright.use_intensity && !examples.empty()) {
      ASSIGN_OR_RETURN(config.full_intensity, EstimateFullIntensity(examples));
    }
    return std::make_shared<const UprightMethod>(config);
  }

  absl::StatusOr<Model> Fit(const TrainingContext& context) const override {
    const UprightConfig& config = context.GetMethod<UprightMethod>().config();
    const size_t view_count = context.options.upright.view_count;
    const std::vector<SourcePlan> plan = PlanSamples(context.set, view_count);
    const std::vector<Sample> samples = GenerateSamples(plan, context);
    if (std::ranges::count(samples, Sample::Kind::kTypical, &Sample::kind) == 0) {
      return InvalidArgumentError("all training views have fewer than {} occupied cells",
                                  kMinCellCount);
    }
    std::vector<KernelClassifier> classifiers =
        FitFoldClassifiers(samples, GenerateClutterFeatures(config, context), context);
    Model model{.classes = context.set.classes};
    if (context.options.calibrate) {
      CalibrateWithEarlyStopping(GenerateValidationSamples(context, plan, classifiers, view_count),
                                 context.options.unknown_rate, model);
    }
    model.method = std::make_shared<UprightMethod>(config, std::move(classifiers.back()));
    return model;
  }

 private:
  bool randomizes_sensor() const override { return true; }
};

}  // namespace

const Trainer& GetUprightTrainer() {
  static const UprightTrainer trainer;
  return trainer;
}

}  // namespace anyview
