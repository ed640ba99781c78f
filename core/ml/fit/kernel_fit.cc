#include "core/ml/fit/kernel_fit.h"

#include <algorithm>

#include "core/base/random.h"
#include "core/ml/fit/embedding.h"
#include "core/ml/fit/matrix.h"
#include "core/ml/fit/normal_equations.h"

namespace anyview {
namespace {

using Eigen::Index;

constexpr size_t kMaxLandmarkCount = 1024;
constexpr double kSquaredBandwidth = 2;  // In units of the embedded total variance.
constexpr double kRidgePerSample = 4e-6;

constexpr double kEarlyCompleteViewWeight = 0.5;
constexpr double kCovarianceRegularization = 0.3;  // Relative to the mean variance per dimension.

std::vector<LinearMap> FitClassWhitenings(const LinearMap& embedding,
                                          std::span<const Sample* const> samples,
                                          size_t class_count) {
  std::vector<std::vector<std::vector<float>>> points_by_class(class_count);
  for (const Sample* sample : samples) {
    if (sample->kind == Sample::Kind::kTypical)
      points_by_class[sample->label].push_back(embedding(sample->features));
  }
  const size_t dimension_count = embedding.output_size();
  std::vector<LinearMap> whitenings;
  whitenings.reserve(class_count);
  for (const auto& points : points_by_class)
    whitenings.push_back(FitWhitening(
        points, dimension_count,
        kCovarianceRegularization / kSquaredBandwidth / static_cast<double>(dimension_count)));
  return whitenings;
}

}  // namespace

KernelClassifier FitKernelClassifier(std::span<const Sample* const> samples,
                                     std::span<const std::vector<float>> clutter,
                                     size_t class_count, uint64_t seed) {
  Random random(seed);
  std::vector<const Sample*> complete_samples;
  std::vector<const Sample*> partial_samples;
  for (const size_t i : random.SamplePermutation(samples.size()))
    (samples[i]->kind == Sample::Kind::kPartial ? partial_samples : complete_samples)
        .push_back(samples[i]);
  KernelClassifier classifier{
      .embedding = FitEmbedding(complete_samples, class_count, kSquaredBandwidth, random)};

  const auto landmark_count =
      static_cast<Index>(std::min(kMaxLandmarkCount, complete_samples.size()));
  RowMatrix landmarks(landmark_count, classifier.embedding.output_size());
  for (Index i = 0; i < landmark_count; ++i)
    landmarks.row(i) = AsRowVector(classifier.embedding(complete_samples[i]->features));
  classifier.landmarks = MakeDistanceMap(landmarks);

  NormalEquations equations(
      landmark_count, class_count,
      [&](size_t i) {
        return classifier.ComputeSimilarities(GetRow(landmarks, static_cast<Index>(i)));
      },
      Execution{.threads = 1});
  const auto add_samples = [&](const std::vector<const Sample*>& batch) {
    std::vector<size_t> labels(batch.size());
    std::ranges::transform(batch, labels.begin(), &Sample::label);
    equations.AddSamples(labels, [&](size_t i) {
      return classifier.ComputeSimilarities(classifier.embedding(batch[i]->features));
    });
    return static_cast<double>(batch.size());
  };
  equations.SetClutter(clutter.size(), [&](size_t i) {
    return classifier.ComputeSimilarities(classifier.embedding(clutter[i]));
  });
  const double complete_weight = add_samples(complete_samples);
  classifier.output_weights = equations.Solve(kRidgePerSample * complete_weight);
  equations.ScaleSampleWeights(kEarlyCompleteViewWeight);
  const double partial_weight = add_samples(partial_samples);
  classifier.early_output_weights = equations.Solve(
      kRidgePerSample * (kEarlyCompleteViewWeight * complete_weight + partial_weight));
  classifier.class_whitenings =
      FitClassWhitenings(classifier.embedding, complete_samples, class_count);
  return classifier;
}

}  // namespace anyview
