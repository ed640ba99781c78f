#include "core/train/detector_fit.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/ml/fit/point_network_fit.h"
#include "core/ml/scores.h"

namespace anyview {
namespace {

// A sample takes up to 1.9 kB.
constexpr size_t kMaxPoolSize = 400000;
constexpr size_t kMaxDrawsPerRound = 2000;
constexpr double kInitialRate = 4e-3;
constexpr double kFineTuningRate = 1.5e-3;
constexpr float kHuberDelta = 0.1F;

// Training samples, grouped into strata: clutter, then each class.
class SamplePool {
 public:
  SamplePool(std::vector<std::vector<RegionSample>> per_draw, size_t class_count)
      : strata_(class_count + 1) {
    for (std::vector<RegionSample>& samples : per_draw) {
      for (RegionSample& sample : samples) {
        strata_[sample.box_weight > 0 ? sample.class_index + 1 : 0].push_back(samples_.size());
        samples_.push_back(std::move(sample));
      }
      samples = {};
    }
    // Strata are drawn in proportion to the square root of their size, so that rare classes are
    // seen.
    double sum = 0;
    for (const std::vector<size_t>& stratum : strata_) {
      cumulative_weights_.push_back(sum += std::sqrt(stratum.size()));
      logit_offsets_.push_back(
          static_cast<float>(-std::log(std::max<size_t>(1, stratum.size())) / 2));
    }
  }

  bool has_objects() const { return strata_[0].size() < samples_.size(); }
  const RegionSample& operator[](size_t index) const { return samples_[index]; }

  size_t Draw(Random& random) const {
    const double position = random.SampleUniform(0, cumulative_weights_.back());
    const auto& stratum = strata_[std::ranges::upper_bound(cumulative_weights_, position) -
                                  cumulative_weights_.begin()];
    return stratum[random.SampleIndex(stratum.size())];
  }

  // For each stratum, the logarithm of the factor by which it is oversampled. Adding it to the
  // logits in the loss leaves the network calibrated for the true frequencies (logit adjustment).
  std::span<const float> logit_offsets() const { return logit_offsets_; }

 private:
  std::vector<RegionSample> samples_;
  std::vector<std::vector<size_t>> strata_;
  std::vector<double> cumulative_weights_;
  std::vector<float> logit_offsets_;
};

// Drops points and shifts the ground level, at random.
void AppendAugmentedRegion(const Region& source, Random& random, PointSetBatch& batch) {
  thread_local Region region = source;
  region = source;
  const auto lift = static_cast<float>(random.SampleUniform(-0.08, 0.08));
  const auto max_dropped = static_cast<uint64_t>(random.SampleUniform(0, 0.3) * 0x1p32);
  region.top += lift;
  region.points.clear();

  for (size_t i = 0; i < source.points.size(); ++i) {
    if (random() >> 32 < max_dropped && i > 0) continue;
    region.points.push_back(source.points[i]);
    region.points.back().z += lift;
  }
  AppendRegion(region, batch);
}

// Cross-entropy against the soft class target, and the Huber loss of the box.
void ComputeLossGradient(const RegionSample& sample, std::span<const float> logit_offsets,
                         std::span<const float> outputs, std::span<float> gradient) {
  constexpr size_t kBoxCount = DetectorModel::kBoxOutputCount;
  const std::span<float> logits = gradient.subspan(kBoxCount, logit_offsets.size());
  std::ranges::transform(logit_offsets, outputs.subspan(kBoxCount), logits.begin(), std::plus());
  std::ranges::copy(ComputeSoftmax(logits, 1), logits.begin());
  gradient[kBoxCount] -= 1 - sample.objectness;
  gradient[kBoxCount + 1 + sample.class_index] -= sample.objectness;
  if (sample.box_weight == 0) return;
  const RegionFrame::BoxCode& code = sample.box_code;
  // Position errors count relative to the object's size, and a square footprint has no heading.
  const float position_weight = 1 / (0.5F + std::exp(code[2] / 2) / 2);
  const float heading_weight = std::clamp(code[2] - code[3], 0.05F, 0.8F);
  const RegionFrame::BoxCode weights = {position_weight, position_weight, 1, 1, 0.5F, 0.25F,
                                        heading_weight,  heading_weight};
  for (size_t i = 0; i < kBoxCount; ++i) {
    gradient[i] = sample.box_weight * weights[i] / 2 *
                  std::clamp((outputs[i] - code[i]) / kHuberDelta, -1.0F, 1.0F);
  }
}

struct Stage {
  std::string_view name;
  PointNetwork DetectorModel::* network;
  std::array<size_t, 5> hidden_sizes;
  uint64_t seed;
  size_t draw_count;
  std::function<std::vector<RegionSample>(const SampleGenerator&, Random&)> make_samples;
};

// The samples of the draws in [first_draw, end_draw).
absl::StatusOr<SamplePool> DrawSamples(const Stage& stage, size_t first_draw, size_t end_draw,
                                       const SweepSampler& draw_sweep,
                                       const DetectorFitOptions& options,
                                       const Execution& execution) {
  std::vector<std::vector<RegionSample>> per_draw(end_draw - first_draw);
  std::vector<absl::Status> statuses(per_draw.size());
  const auto sample_draw = [&](size_t i) -> absl::Status {
    Random random(stage.seed, first_draw + i + 1);
    ASSIGN_OR_RETURN(const TrainingSweep sweep, draw_sweep(first_draw + i, random));
    ASSIGN_OR_RETURN(LeveledSweep leveled, LevelSweep(sweep.cloud));
    std::vector<RegionSample> samples =
        stage.make_samples(SampleGenerator(sweep, std::move(leveled), options.max_length), random);
    const std::vector<size_t> order = random.SamplePermutation(samples.size());
    for (size_t k = 0; k < std::min(order.size(), kMaxPoolSize / per_draw.size()); ++k)
      per_draw[i].push_back(std::move(samples[order[k]]));
    return absl::OkStatus();
  };
  execution.ForEach(fmt::format("sampling for the {}", stage.name), per_draw.size(),
                    [&](size_t i) { statuses[i] = sample_draw(i); });
  for (const absl::Status& status : statuses) RETURN_IF_ERROR(status);
  SamplePool pool(std::move(per_draw), options.labels.size());
  if (!pool.has_objects())
    return InvalidArgumentError("no labelled object forms a cluster of points above the ground");
  return pool;
}

// Copies the pretrained network, with the outputs of its last layer rearranged for the new classes.
// A class that it does not have starts as the mean of those that it has.
void CopyPretrainedNetwork(const Stage& stage, const DetectorFitOptions& options,
                           PointNetwork& network) {
  const std::vector<ObjectClass>& old_classes = options.pretrained->classes;
  const size_t output_size = network.output_size();
  network = (*options.pretrained->detector).*stage.network;
  const DenseLayer old_layer = network.layers.back();
  DenseLayer& layer = network.layers.back() = {
      std::vector<float>(old_layer.input_size() * output_size), std::vector<float>(output_size)};
  const auto add_output = [&](size_t from, size_t to, float weight) {
    layer.bias[to] += weight * old_layer.bias[from];
    for (size_t i = 0; i < old_layer.input_size(); ++i)
      layer.weights[i * output_size + to] +=
          weight * old_layer.weights[i * old_layer.output_size() + from];
  };
  constexpr size_t kFirstClass = DetectorModel::kBoxOutputCount + 1;
  for (size_t i = 0; i < kFirstClass; ++i) add_output(i, i, 1);
  for (size_t c = 0; c < options.labels.size(); ++c) {
    const bool is_new =
        std::ranges::count(old_classes, options.labels[c], &ObjectClass::label) == 0;
    for (size_t old = 0; old < old_classes.size(); ++old) {
      if (is_new || old_classes[old].label == options.labels[c])
        add_output(kFirstClass + old, kFirstClass + c,
                   is_new ? 1 / static_cast<float>(old_classes.size()) : 1);
    }
  }
}

// Weight-space ensembling (WiSE-FT; Wortsman et al., 2022). It retains what fine-tuning on a few
// scenes forgets, and is more accurate than either network.
void BlendWithPretrainedNetwork(const Stage& stage, const DetectorFitOptions& options,
                                PointNetwork& network) {
  PointNetwork initial = network;
  CopyPretrainedNetwork(stage, options, initial);
  for (size_t i = 0; i < network.layers.size(); ++i) {
    for (const auto member : {&DenseLayer::weights, &DenseLayer::bias}) {
      std::vector<float>& values = network.layers[i].*member;
      std::ranges::transform(
          initial.layers[i].*member, values, values.begin(),
          [&](float from, float to) { return std::lerp(from, to, options.fine_tuned_fraction); });
    }
  }
}

// The pool of samples is replaced in each of several rounds, so that memory stays bounded.
absl::StatusOr<PointNetwork> FitStage(const Stage& stage, const SweepSampler& draw_sweep,
                                      const DetectorFitOptions& options,
                                      const Execution& execution) {
  const size_t class_count = options.labels.size();
  Random random(stage.seed);
  PointNetwork network =
      InitializePointNetwork({DetectorModel::kPointFeatureCount, DetectorModel::kGlobalFeatureCount,
                              stage.hidden_sizes, DetectorModel::kBoxOutputCount + 1 + class_count},
                             random);
  if (options.pretrained != nullptr) CopyPretrainedNetwork(stage, options, network);
  PointNetworkTrainer trainer(
      std::move(network),
      {.step_count = options.step_count,
       .learning_rate = options.pretrained != nullptr ? kFineTuningRate : kInitialRate,
       .seed = ~stage.seed});
  const size_t round_count = (stage.draw_count + kMaxDrawsPerRound - 1) / kMaxDrawsPerRound;
  for (size_t round = 0; round < round_count; ++round) {
    ASSIGN_OR_RETURN(
        const SamplePool pool,
        DrawSamples(stage, round * stage.draw_count / round_count,
                    (round + 1) * stage.draw_count / round_count, draw_sweep, options, execution));
    const PointNetworkObjective objective{
        [&](Random& shard_random, PointSetBatch& batch) {
          const size_t index = pool.Draw(shard_random);
          AppendAugmentedRegion(pool[index].region, shard_random, batch);
          return index;
        },
        [&](size_t index, std::span<const float> outputs, std::span<float> gradient) {
          ComputeLossGradient(pool[index], pool.logit_offsets(), outputs, gradient);
        }};
    trainer.RunUntil((round + 1) * options.step_count / round_count, objective, execution,
                     fmt::format("fitting the {}", stage.name));
  }
  return trainer.network();
}

}  // namespace

absl::StatusOr<DetectorModel> FitDetectorNetworks(const SweepSampler& draw_sweep,
                                                  const DetectorFitOptions& options,
                                                  const Execution& execution) {
  DetectorModel model{.max_length = options.max_length};
  const std::array<Stage, 2> stages = {
      {{"proposal network",
        &DetectorModel::proposal_network,
        {32, 32, 64, 96, 64},
        MixBits(options.seed),
        options.draw_count / 2 + 1,
        [](const SampleGenerator& generator, Random&) { return generator.MakeProposalSamples(); }},
       {"refinement network",
        &DetectorModel::refinement_network,
        {32, 64, 128, 128, 96},
        MixBits(~options.seed),
        options.draw_count,
        [&](const SampleGenerator& generator, Random& random) {
          return generator.MakeRefinementSamples(model, options.labels.size(), random);
        }}}};
  for (const Stage& stage : stages) {
    ASSIGN_OR_RETURN(model.*stage.network, FitStage(stage, draw_sweep, options, execution));
  }
  const auto is_pretrained = [&](const std::string& label) {
    return options.pretrained != nullptr &&
           std::ranges::count(options.pretrained->classes, label, &ObjectClass::label) > 0;
  };
  if (std::ranges::all_of(options.labels, is_pretrained)) {
    for (const Stage& stage : stages)
      BlendWithPretrainedNetwork(stage, options, model.*stage.network);
  }
  return model;
}

}  // namespace anyview
