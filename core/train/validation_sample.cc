#include "core/train/validation_sample.h"

#include <algorithm>

#include "core/recognize/session.h"
#include "core/train/augment.h"

namespace anyview {
namespace {

constexpr size_t kTrainingViewsPerValidationSample = 16;
constexpr size_t kMinValidationSampleCount = 200;

// Streams the rows `order` in `chunk_count` chunks, and scores the view after each but the last.
std::vector<ViewSnapshot> RecordSnapshots(const PointCloud& cloud, std::span<const size_t> order,
                                          size_t chunk_count, const KernelClassifier& classifier,
                                          const std::shared_ptr<const Model>& untrained) {
  std::vector<ViewSnapshot> snapshots;
  Session session(untrained);
  for (size_t chunk = 1, begin = 0; chunk < chunk_count; ++chunk) {
    const size_t end = chunk * order.size() / chunk_count;
    if (!session.Add(SelectRows(cloud, order.subspan(begin, end - begin))).ok()) break;
    begin = end;
    if (const auto features = session.ExtractFeatures(); features.ok()) {
      snapshots.push_back(
          session.MakeSnapshot(classifier.ComputeScores(features->values), features->cell_count));
    }
  }
  return snapshots;
}

// Returns source indices in random order, without the meshes of classes that have real scans to
// hold out.
std::vector<size_t> SelectValidationSources(const TrainingSet& set, uint64_t seed) {
  std::vector<size_t> scan_counts(set.classes.size());
  for (const TrainingSource& source : set.sources)
    scan_counts[source.label] += source.is_rendered() ? 0 : 1;
  std::vector<size_t> indices = Random(seed).SamplePermutation(set.sources.size());
  std::erase_if(indices, [&](size_t i) {
    return set.sources[i].is_rendered() && scan_counts[set.sources[i].label] >= 2;
  });
  return indices;
}

}  // namespace

std::vector<ValidationSample> GenerateValidationSamples(
    const TrainingContext& context, std::span<const SourcePlan> plan,
    std::span<const KernelClassifier> fold_classifiers, size_t training_view_count) {
  const double step = context.untrained->lattice_step();
  const std::vector<size_t> source_indices =
      SelectValidationSources(context.set, context.options.seed);
  std::vector<ValidationSample> samples(
      std::max(kMinValidationSampleCount, training_view_count / kTrainingViewsPerValidationSample));
  context.execution.ForEach("calibrating", samples.size(), [&](size_t i) {
    const size_t source_index = source_indices[i % source_indices.size()];
    const TrainingSource& source = context.set.sources[source_index];
    const size_t fold = plan[source_index].fold;
    const KernelClassifier& classifier = fold_classifiers[fold];
    if (classifier.class_whitenings.empty()) return;
    Random random(~context.options.seed, i);
    PointCloud cloud = SubsamplePoints(source.SampleView(context.options.sensor, random),
                                       kMaxTrainingPointCount, random);
    // Without a held-out real scan, augmentation simulates the variation within the class.
    if (source.is_rendered() || fold == kNeverHeldOut)
      cloud = ApplyRandomStretch(AugmentScan(cloud, step, random), random);
    std::array<std::vector<size_t>, kArrivalPatterns.size()> orders;
    for (size_t p = 0; p < orders.size(); ++p)
      orders[p] = SampleArrivalOrder(cloud, kArrivalPatterns[p], step, random);
    cloud = ApplyRandomYawAndShift(std::move(cloud), step, random);
    const absl::StatusOr<FeatureVector> features = ExtractFeatures(context.untrained, cloud);
    if (!features.ok()) return;
    samples[i].complete_view = {classifier.ComputeScores(features->values), source.label,
                                features->cell_count};
    for (size_t p = 0; p < orders.size(); ++p) {
      const size_t chunk_count = 8 + random.SampleIndex(6);
      samples[i].snapshots[p] =
          RecordSnapshots(cloud, orders[p], chunk_count, classifier, context.untrained);
    }
  });
  std::erase_if(
      samples, [](const ValidationSample& sample) { return sample.complete_view.cell_count == 0; });
  return samples;
}

}  // namespace anyview
