#include "core/ml/fit/embedding.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "core/ml/fit/matrix.h"
#include "core/ml/fit/pca.h"

namespace anyview {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::MatrixXf;

constexpr Index kEmbeddingSize = 144;
constexpr Index kMaxDiscriminantCount = 32;
// These limits bound the training time.
constexpr Index kMaxPcaSampleCount = 3000;
constexpr size_t kMaxLdaSampleCount = 12000;

}  // namespace

MatrixXd ComputeWhiteningMatrix(MatrixXd covariance, double regularization) {
  covariance.diagonal().array() += regularization + 1e-12;
  return covariance.llt().matrixU().solve(MatrixXd::Identity(covariance.rows(), covariance.cols()));
}

RowMatrix SubtractClassMeans(RowMatrix& points, const std::function<size_t(Index)>& get_label,
                             size_t class_count) {
  RowMatrix means = RowMatrix::Zero(static_cast<Index>(class_count), points.cols());
  std::vector<float> class_sizes(class_count);
  const auto mean = [&](Index i) { return means.row(static_cast<Index>(get_label(i))); };
  for (Index i = 0; i < points.rows(); ++i) ++class_sizes[get_label(i)];
  for (Index i = 0; i < points.rows(); ++i) mean(i) += points.row(i) / class_sizes[get_label(i)];
  for (Index i = 0; i < points.rows(); ++i) points.row(i) -= mean(i);
  return means;
}

LinearMap FitEmbedding(std::span<const Sample* const> samples, size_t class_count,
                       double squared_bandwidth, Random& random) {
  const auto count = static_cast<Index>(std::min(samples.size(), kMaxLdaSampleCount));
  RowMatrix centered(count, samples.front()->features.size());
  for (Index i = 0; i < count; ++i) centered.row(i) = AsRowVector(samples[i]->features);
  const Eigen::RowVectorXf mean = centered.colwise().mean();
  centered.rowwise() -= mean;
  const RowMatrix pca_samples = centered.topRows(std::min(count, kMaxPcaSampleCount));

  const RowMatrix means =
      SubtractClassMeans(centered, [&](Index i) { return samples[i]->label; }, class_count);
  const MatrixXd within_covariance =
      MultiplyMatrices(centered.transpose(), centered).cast<double>() / count;

  // LDA directions complement PCA, because low-variance directions can also separate classes.
  const Index discriminant_count = std::min(means.rows() - 1, kMaxDiscriminantCount);
  const Index dimension_count = std::min(kEmbeddingSize, centered.cols());
  MatrixXf directions(centered.cols(), dimension_count);
  directions.leftCols(dimension_count - discriminant_count) =
      ComputePrincipalSubspace(pca_samples, dimension_count - discriminant_count, random);
  if (discriminant_count > 0) {
    MatrixXd regularized = within_covariance;
    regularized.diagonal().array() += within_covariance.diagonal().mean() + 1e-12;
    directions.rightCols(discriminant_count) =
        regularized.llt()
            .solve(ComputePrincipalSubspace(means, discriminant_count, random).cast<double>())
            .cast<float>();
  }
  const MatrixXd basis = Orthonormalize(directions).cast<double>();

  // Whiten the within-class covariance, then double the between-class directions.
  const MatrixXd scatter = basis.transpose() * (within_covariance * basis);
  MatrixXf weights =
      (basis * ComputeWhiteningMatrix(scatter, scatter.diagonal().mean() / 2)).cast<float>();
  if (discriminant_count > 0) {
    const MatrixXf between_basis =
        ComputePrincipalSubspace(means * weights, discriminant_count, random);
    weights += MatrixXf(weights * between_basis) * between_basis.transpose();
  }
  const double variance =
      MatrixXf(pca_samples * weights).squaredNorm() / static_cast<double>(pca_samples.rows());
  weights /= static_cast<float>(std::sqrt(squared_bandwidth * variance + 1e-3));
  return MakeLinearMap(weights, -mean * weights);
}

LinearMap FitWhitening(std::span<const std::vector<float>> points, size_t dimension_count,
                       double regularization) {
  MatrixXd centered(points.size(), dimension_count);
  for (Index i = 0; i < centered.rows(); ++i)
    centered.row(i) = AsRowVector(points[i]).cast<double>();
  const auto count = static_cast<double>(std::max<size_t>(1, points.size()));
  const Eigen::RowVectorXd mean = centered.colwise().sum() / count;
  centered.rowwise() -= mean;
  const MatrixXd weights =
      ComputeWhiteningMatrix(centered.transpose() * centered / count, regularization);
  return MakeLinearMap(weights.cast<float>(), (-mean * weights).cast<float>());
}

}  // namespace anyview
