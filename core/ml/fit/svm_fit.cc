#include "core/ml/fit/svm_fit.h"

#include <svm.h>

#include <array>
#include <map>
#include <mutex>

namespace anyview {
namespace {

// Eigen 3 and 5 have no common name for the all-columns placeholder.
template <typename Indices>
RowMatrix GatherRows(const RowMatrix& rows, const Indices& indices) {
  return rows(indices, Eigen::seqN(0, rows.cols()));
}

using Eigen::Index;

constexpr size_t kMaxSamplesPerClass = 2500;

struct BinarySvm {
  std::vector<std::pair<Index, float>> weights;  // (point index, dual coefficient).
  float bias = 0;
};

// libsvm evaluates its kernel with scalar code on sparse vectors, so the matrix is precomputed.
std::vector<svm_node> PrecomputeKernelMatrix(const RowMatrix& points, float gamma) {
  const RowMatrix products = MultiplyMatrices(points, points.transpose());
  std::vector<svm_node> nodes;
  nodes.reserve(points.rows() * (points.rows() + 2));
  for (Index i = 0; i < points.rows(); ++i) {
    const Eigen::ArrayXf row =
        (gamma * (2 * products.row(i).transpose() - products.diagonal()).array() -
         gamma * products(i, i))
            .exp();
    nodes.push_back({0, static_cast<double>(i + 1)});
    for (Index j = 0; j < row.size(); ++j) nodes.push_back({static_cast<int>(j + 1), row[j]});
    nodes.push_back({-1, 0});
  }
  return nodes;
}

BinarySvm FitBinarySvm(const RowMatrix& points, const std::vector<Index>& first,
                       const std::vector<Index>& second, std::array<double, 2> costs, float gamma) {
  if (first.empty() || second.empty()) return {.bias = first.empty() ? -1.0F : 1.0F};
  std::vector<Index> point_indices = first;
  point_indices.insert(point_indices.end(), second.begin(), second.end());
  std::vector<svm_node> nodes = PrecomputeKernelMatrix(GatherRows(points, point_indices), gamma);
  std::vector<svm_node*> rows(point_indices.size());
  std::vector<double> signs(point_indices.size());
  for (size_t i = 0; i < point_indices.size(); ++i) {
    rows[i] = &nodes[i * (point_indices.size() + 2)];
    signs[i] = i < first.size() ? 1 : -1;
  }
  std::array labels = {1, -1};
  const svm_problem problem{static_cast<int>(point_indices.size()), signs.data(), rows.data()};
  const svm_parameter parameters{.svm_type = C_SVC,
                                 .kernel_type = PRECOMPUTED,
                                 .cache_size = 100,
                                 .eps = 1e-3,
                                 .C = 1,
                                 .nr_weight = 2,
                                 .weight_label = labels.data(),
                                 .weight = costs.data(),
                                 .shrinking = 1};
  svm_model* model = svm_train(&problem, &parameters);
  // libsvm's decision value is positive for the first label in the problem.
  BinarySvm binary_svm{.bias = static_cast<float>(-model->rho[0])};
  for (int i = 0; i < model->l; ++i)
    binary_svm.weights.emplace_back(point_indices[model->sv_indices[i] - 1], model->sv_coef[0][i]);
  svm_free_and_destroy_model(&model);
  return binary_svm;
}

}  // namespace

Svm FitSvm(const LabeledPoints& training_set, double cost, const Execution& execution) {
  static std::once_flag silenced;
  std::call_once(silenced, svm_set_print_string_function, +[](const char*) {});

  std::vector<std::vector<Index>> point_indices(training_set.class_count);
  std::vector<size_t> used_labels;
  for (Index i = 0; i < training_set.points.rows(); ++i) {
    if (point_indices[training_set.labels[i]].size() == kMaxSamplesPerClass) continue;
    point_indices[training_set.labels[i]].push_back(i);
    used_labels.push_back(training_set.labels[i]);
  }
  std::vector<std::pair<size_t, size_t>> pairs;
  for (size_t a = 0; a < training_set.class_count; ++a) {
    for (size_t b = a + 1; b < training_set.class_count; ++b) pairs.emplace_back(a, b);
  }
  const auto gamma = static_cast<float>(1 / training_set.ComputeTotalVariance());
  const std::vector<double> weights =
      ComputeBalancedClassWeights(used_labels, training_set.class_count);
  std::vector<BinarySvm> binary_svms(std::max<size_t>(pairs.size(), 1));
  execution.ForEach("fitting", pairs.size(), [&](size_t i) {
    const auto [a, b] = pairs[i];
    binary_svms[i] = FitBinarySvm(training_set.points, point_indices[a], point_indices[b],
                                  {cost * weights[a], cost * weights[b]}, gamma);
  });
  // A one-class model still needs support vectors, to compute familiarity.
  for (size_t i = 0; pairs.empty() && i < point_indices[0].size(); ++i)
    binary_svms[0].weights.emplace_back(point_indices[0][i], 0);

  std::map<Index, Index> support_index_by_point = {{0, 0}};
  std::vector<Index> support_points = {0};
  for (const BinarySvm& binary_svm : binary_svms) {
    for (const auto& [point, weight] : binary_svm.weights) {
      if (support_index_by_point.emplace(point, support_points.size()).second)
        support_points.push_back(point);
    }
  }
  RowMatrix coefficients = RowMatrix::Zero(static_cast<Index>(support_points.size()),
                                           static_cast<Index>(binary_svms.size()));
  Eigen::RowVectorXf biases(binary_svms.size());
  for (Index m = 0; m < biases.size(); ++m) {
    biases[m] = binary_svms[m].bias;
    for (const auto& [point, weight] : binary_svms[m].weights)
      coefficients(support_index_by_point[point], m) = weight;
  }
  return {gamma, MakeDistanceMap(GatherRows(training_set.points, support_points)),
          MakeLinearMap(coefficients, biases), training_set.class_count};
}

}  // namespace anyview
