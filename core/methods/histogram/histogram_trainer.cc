#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/methods/histogram/histogram_method.h"
#include "core/train/augment.h"
#include "core/train/calibrate.h"
#include "core/train/trainer.h"

namespace anyview {
namespace {

constexpr size_t kValidationViewsPerClass = 60;

struct TrainedClass {
  ObjectClass object_class;
  HistogramTemplate class_template;
};
using ClassesByLabel = std::map<std::string, TrainedClass>;

// Returns the index of the last non-empty bin, plus 1.
size_t CountUsedBins(const HistogramTemplate& class_template) {
  const Histogram& mean = class_template.mean;
  return mean.rend() -
         std::find_if(mean.rbegin(), mean.rend(), [](float fraction) { return fraction > 0; });
}

// Truncated bins are added to the last remaining one.
void ResizeHistogram(Histogram& histogram, size_t bin_count) {
  for (size_t bin = bin_count; bin < histogram.size(); ++bin)
    histogram[bin_count - 1] += histogram[bin];
  histogram.resize(bin_count);
}

void ResizeTemplate(HistogramTemplate& class_template, size_t bin_count) {
  ResizeHistogram(class_template.mean, bin_count);
  class_template.standard_deviation.resize(bin_count);
  for (Histogram& view : class_template.validation_views) ResizeHistogram(view, bin_count);
}

// Templates are computed with as many bins as the kernel supports; AssembleModel truncates them.
HistogramConfig MaximizeBinCount(HistogramConfig config) {
  config.bins.count = std::min(kMaxBins, kMaxBinnedDistance / config.bins.width);
  return config;
}

// The bins end one past the largest class, so the result depends only on `classes` and not on the
// sequence of additions and removals.
Model AssembleModel(HistogramConfig config, DecisionRule decision_rule, ClassesByLabel classes,
                    double unknown_rate) {
  size_t bin_count = 1;
  for (const auto& [label, trained] : classes)
    bin_count = std::max(bin_count, CountUsedBins(trained.class_template) + 1);
  config.bins.count = static_cast<int>(bin_count);
  Model model;
  TemplateClassifier classifier{decision_rule};
  for (auto& [label, trained] : classes) {
    ResizeTemplate(trained.class_template, bin_count);
    model.classes.push_back(trained.object_class);
    classifier.templates.push_back(std::move(trained.class_template));
  }
  std::vector<HeldOutScores> held_out;
  for (size_t label = 0; label < classifier.templates.size(); ++label) {
    for (const Histogram& view : classifier.templates[label].validation_views)
      held_out.push_back({classifier.ComputeScores(view), label});
  }
  // No early stopping: part of a large object has the histogram of a small one.
  CalibrateFinalVerdicts(held_out, unknown_rate, model);
  model.method = std::make_shared<HistogramMethod>(config, std::move(classifier));
  return model;
}

const HistogramMethod& GetHistogramMethod(const Model& model) {
  return dynamic_cast<const HistogramMethod&>(*model.method);
}

ClassesByLabel ExtractClasses(const Model& model) {
  ClassesByLabel classes;
  const auto& templates = GetHistogramMethod(model).classifier().templates;
  for (size_t i = 0; i < templates.size(); ++i)
    classes[model.classes[i].label] = {model.classes[i], templates[i]};
  return classes;
}

Model ReplaceClasses(const Model& base, ClassesByLabel classes, double unknown_rate) {
  const HistogramMethod& method = GetHistogramMethod(base);
  return AssembleModel(method.config(), method.classifier().decision, std::move(classes),
                       unknown_rate);
}

// Every class uses the same seed, so that its template does not depend on the other classes.
absl::StatusOr<HistogramTemplate> FitClassTemplate(std::span<const TrainingSource* const> sources,
                                                   const TrainingContext& context) {
  const HistogramConfig& config = context.GetMethod<HistogramMethod>().config();
  const ScanOptions sensor = context.options.sensor.ResolveWithDefaults();
  const auto mesh_count =
      static_cast<double>(std::ranges::count_if(sources, &TrainingSource::is_rendered));
  const double scan_count = static_cast<double>(sources.size()) - mesh_count;
  Random random(context.options.seed);
  std::vector<Histogram> views;
  std::vector<double> weights;
  for (const TrainingSource* source : sources) {
    for (size_t i = 0; i < (source->is_rendered() ? kTemplateViewCount : 1); ++i) {
      Histogram view = context.ExtractFeatureValues(
          source->is_rendered() ? ScanMesh(source->surface, GetTemplateAzimuth(i), sensor, random)
                                : source->scan);
      if (view.empty()) continue;
      views.push_back(std::move(view));
      // The total weight of the simulated views is at most that of the real scans.
      weights.push_back(source->is_rendered() && scan_count > 0
                            ? std::min(1.0, scan_count / (mesh_count * kTemplateViewCount))
                            : 1);
    }
  }
  if (views.empty()) {
    return InvalidArgumentError("all views have fewer than {} voxels at a pixel size of {} m",
                                kMinCellCount, config.voxel.pixel);
  }
  HistogramTemplate class_template = MakeTemplate(views, weights);
  if (class_template.mean.back() > 0) {
    return MakeError(Reason{"HISTOGRAM_OVERFLOW", absl::StatusCode::kInvalidArgument},
                     "its size exceeds the histogram's range of {:.3g} m at a pixel size of {} m",
                     config.bin_width() * (config.bins.count - 1), config.voxel.pixel);
  }

  for (size_t i = 0; i < kValidationViewsPerClass; ++i) {
    const TrainingSource& source = *sources[random.SampleIndex(sources.size())];
    PointCloud cloud = source.SampleView(context.options.sensor, random);
    if (i % 2 == 1) cloud = SubsampleAndJitter(cloud, config.lattice_step, random);
    Histogram view = context.ExtractFeatureValues(cloud);
    if (view.empty()) continue;
    ResizeHistogram(view, CountUsedBins(class_template) + 1);
    class_template.validation_views.push_back(std::move(view));
  }
  return class_template;
}

class HistogramTrainer final : public Trainer, public ClassEditor {
 public:
  explicit HistogramTrainer(bool is_range) : is_range_(is_range) {}

  std::vector<MethodOption> ListModifiedOptions(const TrainOptions& options) const override {
    const HistogramTrainOptions defaults;
    std::vector<MethodOption> modified;
    if (!is_range_ && options.histogram.norm != defaults.norm)
      modified.push_back({"histogram.norm", "MISPLACED_NORM"});
    if (options.histogram.decision_rule != defaults.decision_rule)
      modified.push_back({"histogram.decision_rule", "MISPLACED_HISTOGRAM_OPTION"});
    if (options.histogram.align_to_sensor)
      modified.push_back({"histogram.align_to_sensor", "MISPLACED_HISTOGRAM_OPTION"});
    return modified;
  }

  // A bin is as wide as the sensor's pixel.
  absl::StatusOr<std::shared_ptr<const Method>> CreateMethod(
      const TrainOptions& options, std::span<const Example* const> /*examples*/) const override {
    const VoxelSensor defaults;
    HistogramConfig config{
        .voxel = {options.sensor.pixel.value_or(defaults.pixel),
                  options.sensor.range_resolution.value_or(defaults.range_resolution)}};
    if (options.histogram.align_to_sensor)
      config.feature = HistogramConfig::Feature::kAlignedSeparation;
    if (is_range_) config.feature = HistogramConfig::Feature::kRange;
    const auto [pixel, range] = config.voxel;
    // Half a voxel, so that quantization merges no two voxels and displaces each only slightly.
    const double target_step =
        options.lattice_step.value_or(std::max(std::min(pixel, range) / 2, pixel / 16));
    config.bins = {
        .width = static_cast<int>(std::clamp(std::round(pixel / target_step), 1.0, 64.0)),
        .norm = options.histogram.norm};
    config.lattice_step = options.lattice_step.value_or(pixel / config.bins.width);
    config.cell_cap = options.cell_cap.value_or(config.is_incremental() ? 4096 : 16384);
    return std::make_shared<const HistogramMethod>(MaximizeBinCount(config));
  }

  absl::StatusOr<Model> Fit(const TrainingContext& context) const override {
    const TrainingSet& set = context.set;
    std::vector<std::vector<const TrainingSource*>> class_sources(set.classes.size());
    for (const TrainingSource& source : set.sources) class_sources[source.label].push_back(&source);
    std::vector<absl::StatusOr<HistogramTemplate>> templates(class_sources.size());
    context.execution.ForEach("fitting templates", templates.size(), [&](size_t i) {
      templates[i] = FitClassTemplate(class_sources[i], context);
    });
    ClassesByLabel classes;
    for (size_t i = 0; i < templates.size(); ++i) {
      const std::string& label = set.classes[i].label;
      if (!templates[i].ok())
        return AnnotateStatus(fmt::format("class '{}'", label), templates[i].status());
      classes[label] = {set.classes[i], *std::move(templates[i])};
    }
    return AssembleModel(context.GetMethod<HistogramMethod>().config(),
                         context.options.histogram.decision_rule, std::move(classes),
                         context.options.unknown_rate);
  }

  const ClassEditor* class_editor() const override { return this; }

  absl::StatusOr<Model> AddClasses(const Model& base, std::span<const Example* const> examples,
                                   TrainOptions options, const Execution& execution,
                                   const SkipHandler& on_skip) const override {
    const HistogramConfig& config = GetHistogramMethod(base).config();
    if (SensorSpec& sensor = options.sensor; !sensor.is_spinning()) {
      sensor.pixel = sensor.pixel.value_or(config.voxel.pixel);
      sensor.range_resolution = sensor.range_resolution.value_or(config.voxel.range);
    }
    ASSIGN_OR_RETURN(const Model added,
                     PrepareAndFit(std::make_shared<HistogramMethod>(MaximizeBinCount(config)),
                                   examples, options, execution, on_skip));
    ClassesByLabel classes = ExtractClasses(added);
    classes.merge(ExtractClasses(base));
    return ReplaceClasses(base, std::move(classes), options.unknown_rate);
  }

  absl::StatusOr<Model> RemoveClasses(const Model& base, std::span<const std::string> labels,
                                      double unknown_rate) const override {
    ClassesByLabel classes = ExtractClasses(base);
    for (const std::string& label : labels) {
      if (classes.erase(label) == 0)
        return InvalidArgumentError("the model has no class '{}'", label);
    }
    if (classes.empty()) return InvalidArgumentError("cannot remove all of a model's classes");
    return ReplaceClasses(base, std::move(classes), unknown_rate);
  }

 private:
  bool is_range_;
};

}  // namespace

const Trainer& GetSeparationTrainer() {
  static const HistogramTrainer trainer(/*is_range=*/false);
  return trainer;
}

const Trainer& GetRangeTrainer() {
  static const HistogramTrainer trainer(/*is_range=*/true);
  return trainer;
}

}  // namespace anyview
