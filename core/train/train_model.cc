#include "core/train/train_model.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/train/detector_fit.h"
#include "core/train/simulated_sweeps.h"

namespace anyview {
namespace {

// The amount of training at an effort of 1.
struct Budget {
  double draw_count;
  double step_count;
};
constexpr Budget kFromScratchBudget{1500, 8000};
constexpr Budget kFineTuningBudget{1000, 4000};
constexpr Budget kCutOutBudget{200, 800};

// Logistic regressions on the held-out detections of real sweeps gave these weights. A new site has
// more clutter that resembles a small object than any training set does.
constexpr FusionWeights kSweepFusion{.detector_exponent = 0.7F,
                                     .classifier_exponent = 0.5F,
                                     .objectness = 1.2F,
                                     .familiarity = 3,
                                     .agreement = 0.3F,
                                     .bias = -1.7F,
                                     .small_class_bias = -0.8F};
// A detector that saw few of the user's examples tells their classes apart less well.
constexpr FusionWeights kCutOutFusion{.detector_exponent = 0.3F,
                                      .classifier_exponent = 1,
                                      .objectness = 1.1F,
                                      .familiarity = 3,
                                      .agreement = 0.3F,
                                      .bias = -0.9F};

using LabelSummaries = std::map<std::string, LabelSummary>;

bool ContainsLabel(std::span<const std::string> labels, const std::string& label) {
  return std::ranges::find(labels, label) != labels.end();
}

absl::StatusOr<std::vector<Example>> SimulateExamples(std::span<const std::string> labels,
                                                      uint64_t seed, const Execution& execution) {
  if (labels.empty()) return std::vector<Example>();
  const SweepSimulator simulator(labels);
  for (size_t c = 0; c < labels.size(); ++c) {
    if (!simulator.HasKindOf(c))
      return InvalidArgumentError("class '{}' has no examples, and cannot be simulated", labels[c]);
  }
  return simulator.SimulateExamples(seed, execution);
}

// A box whose label is neither a class nor clutter is ignored.
absl::StatusOr<TrainingSweep> LoadTrainingSweep(const TrainingData& data, size_t index,
                                                std::span<const std::string> labels) {
  ASSIGN_OR_RETURN(LabeledSweep loaded, data.sweeps.load(index));
  TrainingSweep sweep{std::move(loaded.cloud)};
  for (const LabeledBox& box : loaded.info.boxes) {
    if (ContainsLabel(data.clutter_labels, box.label)) continue;
    const auto label = std::ranges::find(labels, box.label);
    sweep.targets.push_back({box.box});
    if (label != labels.end()) sweep.targets.back().class_index = label - labels.begin();
  }
  sweep.is_labeled = [info = std::move(loaded.info), &data](const Vec3& position) {
    return IsInLabeledRegion(info, data.region, position);
  };
  return sweep;
}

bool HasDetectableClass(const Model& model) {
  return std::ranges::any_of(model.classes, [](const ObjectClass& object_class) {
    return object_class.dimensions.z >= 0.4 &&
           std::max(object_class.dimensions.x, object_class.dimensions.z) <= 30;
  });
}

absl::StatusOr<DetectorModel> TrainDetector(const std::shared_ptr<const Model>& model,
                                            const TrainingData& data, const LabelSummaries& real,
                                            const TrainOptions& options,
                                            const DetectorTrainOptions& detector_options,
                                            const Execution& execution) {
  std::vector<std::string> labels;
  for (const ObjectClass& object_class : model->classes) labels.push_back(object_class.label);
  SweepSimulator simulator(labels);
  // A class that the world does not have is placed in it as scans from the sweeps.
  std::vector<const Example*> placed(data.examples.begin(), data.examples.end());
  double max_box_length = 0;
  for (size_t c = 0; c < labels.size(); ++c) {
    const auto summary = real.find(labels[c]);
    if (summary == real.end()) continue;
    max_box_length = std::max(max_box_length, summary->second.max_length);
    if (simulator.HasKindOf(c)) continue;
    for (const Example& example : summary->second.examples) placed.push_back(&example);
  }
  simulator.MatchKindsByShape(model, options.seed, execution);
  simulator.AddExamples(placed, options.render_clouds);

  // A few real sweeps are soon memorized, so simulated ones make up more of a small training set.
  const auto sweep_count = static_cast<double>(data.sweeps.count);
  const double real_fraction = sweep_count == 0 ? 0 : std::clamp(sweep_count / 200, 0.25, 0.5);
  const Model* pretrained = detector_options.pretrained.get();
  const bool is_cut_out = sweep_count == 0 && !data.examples.empty();
  const Budget budget = is_cut_out              ? kCutOutBudget
                        : pretrained != nullptr ? kFineTuningBudget
                                                : kFromScratchBudget;
  const DetectorFitOptions fit_options{
      .labels = labels,
      .max_length = static_cast<float>(1.2 * std::max(simulator.max_length(), max_box_length) + 1),
      .seed = options.seed,
      .draw_count = static_cast<size_t>(
          std::ceil(std::max(budget.draw_count * detector_options.effort, 2 * sweep_count))),
      .step_count = static_cast<size_t>(std::ceil(budget.step_count * detector_options.effort)),
      .pretrained = pretrained,
      .fine_tuned_fraction =
          is_cut_out ? 1 : static_cast<float>(std::clamp(sweep_count / 160, 0.4, 0.75))};
  const std::vector<size_t> order = Random(options.seed).SamplePermutation(data.sweeps.count);
  const auto draw_sweep = [&](size_t draw, Random& random) -> absl::StatusOr<TrainingSweep> {
    // Real sweeps are interleaved evenly, and taken in turn.
    const auto count_real = [&](size_t draws) {
      return static_cast<size_t>(real_fraction * static_cast<double>(draws));
    };
    if (count_real(draw + 1) == count_real(draw)) return simulator.Simulate(random);
    ASSIGN_OR_RETURN(TrainingSweep sweep,
                     LoadTrainingSweep(data, order[count_real(draw) % order.size()], labels));
    return AugmentSweep(std::move(sweep), random);
  };
  ASSIGN_OR_RETURN(DetectorModel detector, FitDetectorNetworks(draw_sweep, fit_options, execution));
  detector.fusion = is_cut_out ? kCutOutFusion : kSweepFusion;
  return detector;
}

}  // namespace

absl::StatusOr<Model> TrainModel(const TrainingData& data, const TrainOptions& options,
                                 const DetectorTrainOptions& detector_options,
                                 const Execution& execution, const SkipHandler& on_skip) {
  RETURN_IF_ERROR(Validate(options));
  if (!(detector_options.effort >= 0.01 && detector_options.effort <= 1000))
    return InvalidArgumentError("effort must be from 0.01 to 1000, got {}",
                                detector_options.effort);
  if (detector_options.pretrained && !detector_options.pretrained->detector)
    return InvalidArgumentError("model '{}' has no detector to start from",
                                detector_options.pretrained->name);
  if (data.sweeps.count > 0 &&
      (GetMethodTraits(options).needs_complete_surface || options.render_clouds))
    return InvalidArgumentError(
        "sweeps show objects from one side, but these options require complete shapes");

  ASSIGN_OR_RETURN(const LabelSummaries real,
                   SummarizeSweeps(data.sweeps, data.region, options.seed, execution));
  ASSIGN_OR_RETURN(const std::vector<Example> simulated,
                   SimulateExamples(data.simulated_labels, options.seed, execution));
  std::vector<const Example*> examples(data.examples.begin(), data.examples.end());
  for (const auto& [label, summary] : real) {
    for (const Example& example : summary.examples) examples.push_back(&example);
  }
  for (const Example& example : simulated) examples.push_back(&example);
  std::erase_if(examples, [&](const Example* example) {
    return ContainsLabel(data.clutter_labels, example->label);
  });
  for (const auto& [label, summary] : real) {
    const auto has_label = [&name = label](const Example* example) {
      return example->label == name;
    };
    if (ContainsLabel(data.clutter_labels, label) || std::ranges::any_of(examples, has_label))
      continue;
    const absl::Status error =
        MakeError(reason::kTooFewPoints,
                  "none of the {} boxes of class '{}' contains {} points above the ground",
                  summary.box_count, label, kMinExamplePointCount);
    if (examples.empty()) return AnnotateStatus(summary.first_source, error);
    if (on_skip) on_skip({summary.first_source, label}, error);
  }

  ASSIGN_OR_RETURN(Model model, Train(examples, options, execution, on_skip));
  const bool is_optional = data.sweeps.count == 0;
  if (!detector_options.enabled ||
      (is_optional && (model.traits().is_scale_invariant || HasEditableClasses(model) ||
                       !HasDetectableClass(model))))
    return model;
  ASSIGN_OR_RETURN(DetectorModel detector,
                   TrainDetector(std::make_shared<const Model>(model), data, real, options,
                                 detector_options, execution));
  model.detector = std::make_shared<const DetectorModel>(std::move(detector));
  return model;
}

}  // namespace anyview
