#pragma once

#include <cstddef>
#include <vector>

#include "core/ml/fit/matrix.h"

namespace anyview {

// A shuffled, non-empty training set with one point per row.
struct LabeledPoints {
  RowMatrix points;
  std::vector<size_t> labels;
  size_t class_count = 0;

  // Returns the trace of the covariance, but at least 1e-6.
  double ComputeTotalVariance() const {
    const double squares = ComputeSumOfSquares(points) / static_cast<double>(points.rows());
    return std::max(squares - ComputeMeanRow(points).cast<double>().squaredNorm(), 1e-6);
  }
};

// Returns inverse-frequency class weights, normalized to a mean of 1 over the samples.
inline std::vector<double> ComputeBalancedClassWeights(const std::vector<size_t>& labels,
                                                       size_t class_count) {
  std::vector<double> weights(class_count);
  for (const size_t label : labels) ++weights[label];
  for (double& weight : weights)
    weight = static_cast<double>(labels.size()) / static_cast<double>(class_count) /
             std::max(weight, 1.0);
  return weights;
}

}  // namespace anyview
