#include "core/ml/fit/pca.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

namespace anyview {

Eigen::MatrixXf Orthonormalize(const Eigen::MatrixXf& columns) {
  return columns.householderQr().householderQ() *
         Eigen::MatrixXf::Identity(columns.rows(), columns.cols());
}

Eigen::MatrixXf ComputePrincipalSubspace(const RowMatrix& samples, Eigen::Index count,
                                         Random& random) {
  constexpr int kIterationCount = 3;
  Eigen::MatrixXf basis(samples.cols(), count);
  for (float& value : basis.reshaped()) value = static_cast<float>(random.SampleUniform(-1, 1));
  for (int iteration = 0; iteration < kIterationCount; ++iteration)
    basis = Orthonormalize(MultiplyMatrices(samples.transpose(), MultiplyMatrices(samples, basis)));
  return basis;
}

Eigen::MatrixXf ComputePrincipalAxes(const RowMatrix& samples, Eigen::Index count, Random& random) {
  // Oversample, because the trailing directions of a subspace converge slowly.
  const Eigen::Index subspace_size =
      std::min({count + count / 4 + 4, samples.rows(), samples.cols()});
  const Eigen::MatrixXf basis = ComputePrincipalSubspace(samples, subspace_size, random);
  const RowMatrix projected = MultiplyMatrices(samples, basis);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd(MultiplyMatrices(projected.transpose(), projected).cast<double>()));
  const RowMatrix rotation = solver.eigenvectors()
                                 .rightCols(std::min(count, subspace_size))
                                 .rowwise()
                                 .reverse()
                                 .cast<float>();
  return MultiplyMatrices(basis, rotation);
}

}  // namespace anyview
