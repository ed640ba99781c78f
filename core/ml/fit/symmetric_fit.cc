#include "core/ml/fit/symmetric_fit.h"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "core/base/random.h"
#include "core/ml/fit/embedding.h"
#include "core/ml/fit/labeled_points.h"
#include "core/ml/fit/normal_equations.h"

namespace anyview {
namespace {

using cube::kParityCount;
using Eigen::Index;

constexpr size_t kSymmetricMaxLandmarkCount = 4096;
constexpr size_t kSymmetricMaxPcaSampleCount = 2000;
constexpr size_t kSymmetricEmbeddingSize = 300;  // Summed over all parities.
constexpr double kGamma = 1.2;                   // Divided by the total variance.
constexpr double kAlignedGamma = 0.6;
constexpr double kSymmetricRidge = 0.02;
constexpr double kAlignedRidge = 0.05;

// Returns one row per sample and axis permutation, so that the PCA covers all permutations.
std::array<RowMatrix, kParityCount> DecomposeSamples(std::span<const Sample* const> samples,
                                                     size_t permutation_count) {
  std::array<RowMatrix, kParityCount> rows;
  rows.fill(RowMatrix(samples.size() * permutation_count, cube::kFeatureCount / kParityCount));
  for (size_t i = 0; i < samples.size() * permutation_count; ++i) {
    const cube::ParityComponents components =
        cube::DecomposeByParity(samples[i / permutation_count]->features, i % permutation_count);
    for (size_t p = 0; p < kParityCount; ++p)
      rows[p].row(static_cast<Index>(i)) = AsRowVector(components[p]);
  }
  return rows;
}

// Averaged over all reflections, an odd component is 0. Aligned shapes are not reflected in z.
bool HasNonzeroMean(size_t parity, bool aligned) {
  constexpr size_t kOddInZ = 4;
  return parity == 0 || (aligned && parity == kOddInZ);
}

// Within-class covariance normalization. `points` has one row per sample and upright permutation.
RowMatrix FitWithinClassWhitening(RowMatrix points, std::span<const Sample* const> samples,
                                  size_t class_count) {
  SubtractClassMeans(
      points, [&](Index i) { return samples[i / cube::kUprightPermutationCount]->label; },
      class_count);
  const Eigen::MatrixXd scatter = MultiplyMatrices(points.transpose(), points).cast<double>();
  return ComputeWhiteningMatrix(scatter / (scatter.diagonal().mean() + 1e-6), 1).cast<float>();
}

std::array<LinearMap, kParityCount> FitEmbeddings(std::span<const Sample* const> samples,
                                                  size_t class_count, bool aligned,
                                                  const Execution& execution) {
  std::array<RowMatrix, kParityCount> rows =
      DecomposeSamples(samples, aligned ? cube::kUprightPermutationCount : cube::kPermutationCount);
  std::array<Eigen::RowVectorXf, kParityCount> means;
  std::array<Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>, kParityCount> solvers;
  execution.ForEach("reducing", kParityCount, [&](size_t p) {
    means[p] = ComputeMeanRow(rows[p]) * (HasNonzeroMean(p, aligned) ? 1 : 0);
    rows[p].rowwise() -= means[p];
    solvers[p].compute(Eigen::MatrixXd(
        MultiplyMatrices(rows[p].transpose(), rows[p]).cast<double>() / rows[p].rows()));
  });

  std::vector<double> variances;
  for (const auto& solver : solvers)
    variances.insert(variances.end(), solver.eigenvalues().begin(), solver.eigenvalues().end());
  std::ranges::sort(variances, std::greater());
  // Symmetry-equivalent principal axes have equal eigenvalues, and must be retained together.
  size_t retained_count = kSymmetricEmbeddingSize;
  while (retained_count < 2 * kSymmetricEmbeddingSize &&
         variances[retained_count] > 0.9995 * variances[retained_count - 1])
    ++retained_count;
  const double variance_threshold =
      std::max((variances[retained_count - 1] + variances[retained_count]) / 2, 1e-7);

  std::array<RowMatrix, kParityCount> axes;
  double total_variance = 0;
  for (size_t p = 0; p < kParityCount; ++p) {
    const Index count = (solvers[p].eigenvalues().array() > variance_threshold).count();
    axes[p] = solvers[p].eigenvectors().rightCols(std::max<Index>(count, 1)).cast<float>();
    if (count == 0) axes[p].setZero();
    // Without alignment, the within-class variance is dominated by pose, so it is not whitened.
    if (aligned && HasNonzeroMean(p, aligned))
      axes[p] = MultiplyMatrices(
          axes[p],
          FitWithinClassWhitening(MultiplyMatrices(rows[p], axes[p]), samples, class_count));
    total_variance += ComputeSumOfSquares(MultiplyMatrices(rows[p], axes[p])) /
                      static_cast<double>(rows[p].rows());
  }
  const double scale =
      std::sqrt((aligned ? kAlignedGamma : kGamma) / std::max(total_variance, 0.1));
  std::array<LinearMap, kParityCount> embeddings;
  for (size_t p = 0; p < kParityCount; ++p) {
    axes[p] *= static_cast<float>(scale);
    embeddings[p] = MakeLinearMap(axes[p], -means[p] * axes[p]);
  }
  return embeddings;
}

void SetLandmarks(std::span<const SymmetricClassifier::Embedding> landmarks,
                  SymmetricClassifier& classifier) {
  const auto count = static_cast<Index>(landmarks.size());
  for (size_t p = 0; p < kParityCount; ++p) {
    RowMatrix points(count, classifier.embeddings[p].output_size());
    Eigen::RowVectorXf squared_norms(count);
    for (Index i = 0; i < count; ++i) {
      points.row(i) = AsRowVector(landmarks[i].components[0][p]);
      squared_norms[i] = p == 0 ? landmarks[i].squared_norm : 0;
    }
    classifier.landmarks[p] = MakeLinearMap(-2 * points.transpose(), squared_norms);
  }
  for (const auto& landmark : landmarks) classifier.landmark_scales.push_back(landmark.scale);
}

}  // namespace

SymmetricClassifier FitSymmetricClassifier(std::span<const Sample* const> samples,
                                           size_t class_count, bool aligned, uint64_t seed,
                                           const Execution& execution) {
  std::vector<const Sample*> ordered;
  for (const size_t i : Random(seed).SamplePermutation(samples.size()))
    ordered.push_back(samples[i]);
  std::ranges::stable_sort(ordered, {}, &Sample::kind);
  std::vector<size_t> labels(ordered.size());
  std::ranges::transform(ordered, labels.begin(), &Sample::label);

  SymmetricClassifier classifier{.aligned = aligned};
  classifier.embeddings =
      FitEmbeddings(std::span(ordered).first(std::min(kSymmetricMaxPcaSampleCount, ordered.size())),
                    class_count, aligned, execution);
  std::vector<SymmetricClassifier::Embedding> embedding(ordered.size());
  execution.ForEach("embedding", ordered.size(), [&](size_t i) {
    embedding[i] = classifier.ComputeEmbedding(ordered[i]->features);
  });
  const size_t count = std::min(kSymmetricMaxLandmarkCount, ordered.size());
  SetLandmarks(std::span(embedding).first(count), classifier);

  const auto similarities = [&](size_t i) { return classifier.ComputeSimilarities(embedding[i]); };
  NormalEquations equations(count, class_count, similarities, execution);
  equations.AddSamples(labels, similarities, ComputeBalancedClassWeights(labels, class_count));
  classifier.output_weights = equations.Solve(aligned ? kAlignedRidge : kSymmetricRidge);
  return classifier;
}

}  // namespace anyview
