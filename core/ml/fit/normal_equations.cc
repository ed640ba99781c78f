#include "core/ml/fit/normal_equations.h"

#include <Eigen/Cholesky>

#include "core/ml/fit/matrix.h"

namespace anyview {

using Eigen::Index;
using Eigen::MatrixXd;

NormalEquations::NormalEquations(size_t landmark_count, size_t class_count,
                                 const SimilarityFunction& landmark_similarities,
                                 Execution execution)
    : execution_(std::move(execution)),
      penalty_(1e-3 * MatrixXd::Identity(static_cast<Index>(landmark_count),
                                         static_cast<Index>(landmark_count))),
      gram_(MatrixXd::Zero(penalty_.rows(), penalty_.rows())),
      targets_(MatrixXd::Zero(penalty_.rows(), static_cast<Index>(class_count))) {
  execution_.ForEach("comparing", landmark_count, [&](size_t i) {
    penalty_.col(static_cast<Index>(i)) += AsRowVector(landmark_similarities(i)).cast<double>();
  });
}

void NormalEquations::AddSamples(std::span<const size_t> labels,
                                 const SimilarityFunction& sample_similarities,
                                 std::span<const double> class_weights) {
  constexpr size_t kBatchSize = 512;
  constexpr Index kPanelWidth = 128;
  const Index size = gram_.rows();
  const Execution without_progress{execution_.threads};
  const auto sqrt_weight = [&](size_t i) {
    return class_weights.empty() ? 1 : std::sqrt(class_weights[labels[i]]);
  };
  for (size_t first = 0; first < labels.size(); first += kBatchSize) {
    MatrixXd batch(size, std::min(kBatchSize, labels.size() - first));
    without_progress.ForEach("", batch.cols(), [&](size_t i) {
      batch.col(static_cast<Index>(i)) =
          AsRowVector(sample_similarities(first + i)).cast<double>() * sqrt_weight(first + i);
    });
    for (Index i = 0; i < batch.cols(); ++i)
      targets_.col(static_cast<Index>(labels[first + i])) += batch.col(i) * sqrt_weight(first + i);
    without_progress.ForEach("", (size + kPanelWidth - 1) / kPanelWidth, [&](size_t panel) {
      const Index left = static_cast<Index>(panel) * kPanelWidth;
      const Index width = std::min(kPanelWidth, size - left);
      gram_.block(left, left, size - left, width).noalias() +=
          batch.bottomRows(size - left) * batch.middleRows(left, width).transpose();
    });
    if (execution_.progress) execution_.progress("fitting", first + batch.cols(), labels.size());
  }
}

void NormalEquations::SetClutter(size_t count, const SimilarityFunction& clutter_similarities) {
  clutter_.resize(gram_.rows(), static_cast<Index>(count));
  for (Index i = 0; i < clutter_.cols(); ++i)
    clutter_.col(i) = AsRowVector(clutter_similarities(i)).cast<double>();
}

void NormalEquations::ScaleSampleWeights(double factor) {
  gram_ *= factor;
  targets_ *= factor;
}

LinearMap NormalEquations::Solve(double ridge) const {
  MatrixXd regularized = gram_ + penalty_ * ridge;
  const Eigen::LLT<Eigen::Ref<MatrixXd>> cholesky(regularized);
  MatrixXd weights = cholesky.solve(targets_);
  if (clutter_.cols() > 0) {
    // A second regression, with target 0 for the samples and kClutterScore for the clutter, solved
    // with the Woodbury identity.
    constexpr double kClutterScore = -1.5;
    const MatrixXd solved = cholesky.solve(clutter_);
    MatrixXd capacitance = clutter_.transpose() * solved;
    capacitance.diagonal().array() += 1;
    weights.colwise() += solved * capacitance.llt().solve(
                                      Eigen::VectorXd::Constant(capacitance.rows(), kClutterScore));
  }
  return MakeLinearMap(weights.cast<float>(), Eigen::RowVectorXf::Zero(targets_.cols()));
}

}  // namespace anyview
