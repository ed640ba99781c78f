#pragma once

#include <Eigen/Core>
#include <span>

#include "core/kernels/gemm.h"
#include "core/kernels/linear_map.h"

// Eigen helpers for training; inference does not use them.
namespace anyview {

// One sample per row.
using RowMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline std::span<const float> GetRow(const RowMatrix& rows, Eigen::Index i) {
  return {rows.data() + i * rows.cols(), static_cast<size_t>(rows.cols())};
}

inline Eigen::Map<const Eigen::RowVectorXf> AsRowVector(std::span<const float> values) {
  return {values.data(), static_cast<Eigen::Index>(values.size())};
}

inline LinearMap MakeLinearMap(const RowMatrix& weights, const Eigen::RowVectorXf& bias) {
  return {{weights.data(), static_cast<size_t>(weights.size())},
          {bias.data(), static_cast<size_t>(bias.size())}};
}

// Returns the map from p to |row|² - 2 p·row for each row: the squared distance minus |p|².
inline LinearMap MakeDistanceMap(const RowMatrix& rows) {
  return MakeLinearMap(-2 * rows.transpose(), rows.rowwise().squaredNorm());
}

// Returns a * b, using AddMatrixProduct. Each operand is a dense float matrix, or a transpose or
// block of one.
template <typename A, typename B>
RowMatrix MultiplyMatrices(const A& a, const B& b) {
  const auto view = [](const auto& m) {
    const auto size = [](Eigen::Index index) { return static_cast<size_t>(index); };
    return MatrixView{m.data(), size(m.rows()), size(m.cols()), size(m.rowStride()),
                      size(m.colStride())};
  };
  RowMatrix product = RowMatrix::Zero(a.rows(), b.cols());
  AddMatrixProduct(view(a), view(b), product.data());
  return product;
}

inline Eigen::RowVectorXf ComputeMeanRow(const RowMatrix& rows) {
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(rows.cols());
  for (const auto& row : rows.rowwise()) sum += row.cast<double>();
  return (sum / rows.rows()).cast<float>();
}

inline double ComputeSumOfSquares(const RowMatrix& rows) {
  return rows.rowwise().squaredNorm().cast<double>().sum();
}

}  // namespace anyview
