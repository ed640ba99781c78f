#include "core/methods/common/whole_shape_trainer.h"

#include <algorithm>
#include <cmath>

#include "core/recognize/session.h"
#include "core/simulate/scan.h"
#include "core/train/calibrate.h"
#include "core/train/sample_plan.h"

namespace anyview {
namespace {

// A small data set is augmented to about this many samples.
constexpr size_t kTargetShapeSampleCount = 600;
constexpr size_t kMaxSamplesPerShape = 40;
// No further fold is scored once there are this many held-out scores.
constexpr size_t kSufficientHeldOutCount = 500;
// Maximum logarithms of the scale factor along each axis.
constexpr double kTrainingLogStretch = 0.12;
constexpr double kValidationLogStretch = 0.3;

// Returns the shape subsampled, scaled along each axis and jittered.
PointCloud MakeShapeVariant(const TrainingSource& source, double max_log_stretch, Random& random) {
  const auto point_count = static_cast<double>(std::min(source.scan.size(), kSurfaceSampleCount));
  PointCloud cloud = SubsamplePoints(
      source.scan, std::max(64.0, point_count * random.SampleUniform(0.2, 1)), random);
  const auto sample_factor = [&] {
    return std::exp(random.SampleUniform(-max_log_stretch, max_log_stretch));
  };
  const Vec3 factors{sample_factor(), sample_factor(), sample_factor()};
  const double noise = source.radius * random.SampleUniform(0, 0.02);
  const auto sample_jitter = [&] { return random.SampleUniform(-noise, noise); };
  for (Vec3& p : cloud.points) {
    p = {p.x * factors.x + sample_jitter(), p.y * factors.y + sample_jitter(),
         p.z * factors.z + sample_jitter()};
  }
  return {.points = std::move(cloud.points)};
}

// Returns the samples that have features and satisfy `predicate`.
template <typename Predicate>
std::vector<const Sample*> SelectSamples(std::span<const Sample> samples, Predicate predicate) {
  std::vector<const Sample*> selected;
  for (const Sample& sample : samples) {
    if (!sample.features.empty() && predicate(sample)) selected.push_back(&sample);
  }
  return selected;
}

void AppendHeldOutScores(const Method& method, std::span<const Sample* const> samples,
                         const Execution& execution, std::vector<HeldOutScores>& held_out) {
  const size_t first = held_out.size();
  held_out.resize(first + samples.size());
  execution.ForEach("calibrating", samples.size(), [&](size_t i) {
    held_out[first + i] = {method.ComputeScores(samples[i]->features), samples[i]->label};
  });
}

// A class's only shape cannot be held out, so strongly augmented variants are scored instead.
void AppendVariantScores(const Method& method, const TrainingContext& context, size_t source_index,
                         size_t variant_count, std::vector<HeldOutScores>& held_out) {
  const TrainingSource& source = context.set.sources[source_index];
  Random random(~context.options.seed, source_index);
  for (size_t i = 0; i < variant_count; ++i) {
    const std::vector<float> features =
        context.ExtractFeatureValues(MakeShapeVariant(source, kValidationLogStretch, random));
    if (!features.empty()) held_out.push_back({method.ComputeScores(features), source.label});
  }
}

}  // namespace

std::vector<MethodOption> WholeShapeTrainer::ListModifiedOptions(
    const TrainOptions& options) const {
  if (!options.whole_shape.aligned) return {};
  return {{"whole_shape.aligned", "MISPLACED_ALIGNED"}};
}

WholeShapeConfig WholeShapeTrainer::MakeShapeConfig(const TrainOptions& options) {
  return {options.cell_cap.value_or(kSurfaceSampleCount), options.whole_shape.aligned};
}

absl::StatusOr<Model> WholeShapeTrainer::Fit(const TrainingContext& context) const {
  const TrainOptions& options = context.options;
  const std::vector<SourcePlan> plan = PlanSamples(context.set, 0);
  const size_t samples_per_shape = std::clamp(kTargetShapeSampleCount / plan.size(),
                                              min_samples_per_shape(), kMaxSamplesPerShape);
  std::vector<Sample> samples(plan.size() * samples_per_shape);
  context.execution.ForEach("extracting features", samples.size(), [&](size_t i) {
    const TrainingSource& source = context.set.sources[i / samples_per_shape];
    Random random(options.seed, i);
    const bool is_original = i % samples_per_shape == 0;
    samples[i] = {
        .features = context.ExtractFeatureValues(
            is_original ? source.scan : MakeShapeVariant(source, kTrainingLogStretch, random)),
        .label = source.label,
        .fold = plan[i / samples_per_shape].fold,
        .kind = is_original ? Sample::Kind::kTypical : Sample::Kind::kAugmented};
  });

  Model model{
      .method = FitClassifier(SelectSamples(samples, [](const Sample&) { return true; }), context),
      .classes = context.set.classes};
  if (!options.calibrate) return model;

  std::vector<HeldOutScores> held_out;
  for (size_t fold = 0; fold < kInnerFoldCount && held_out.size() < kSufficientHeldOutCount;
       ++fold) {
    const std::vector validation = SelectSamples(samples, [&](const Sample& sample) {
      return sample.fold == fold && sample.kind == Sample::Kind::kTypical;
    });
    const std::vector training =
        SelectSamples(samples, [&](const Sample& sample) { return sample.fold != fold; });
    if (validation.empty() || training.empty()) continue;
    AppendHeldOutScores(*FitClassifier(training, context), validation, context.execution, held_out);
  }
  for (size_t i = 0; i < plan.size(); ++i) {
    if (plan[i].fold == kNeverHeldOut)
      AppendVariantScores(*model.method, context, i, samples_per_shape, held_out);
  }
  CalibrateFinalVerdicts(held_out, options.unknown_rate, model);
  return model;
}

}  // namespace anyview
