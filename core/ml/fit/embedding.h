#pragma once

#include <functional>
#include <span>

#include "core/base/random.h"
#include "core/ml/fit/matrix.h"
#include "core/ml/fit/sample.h"

namespace anyview {

// Returns the Cholesky whitening matrix W, with Wᵀ (covariance + regularization I) W = I.
Eigen::MatrixXd ComputeWhiteningMatrix(Eigen::MatrixXd covariance, double regularization);

// Subtracts from each row the mean of its class, and returns the means. `get_label` maps a row
// index to its class.
RowMatrix SubtractClassMeans(RowMatrix& points,
                             const std::function<size_t(Eigen::Index)>& get_label,
                             size_t class_count);

// Fits a linear embedding from PCA and Fisher's linear discriminant analysis (LDA), scaled so that
// the samples' total variance is 1 / squared_bandwidth. `samples` must be shuffled and not empty.
LinearMap FitEmbedding(std::span<const Sample* const> samples, size_t class_count,
                       double squared_bandwidth, Random& random);

// Returns the map that centers and whitens `points`: the norm of its output is the Mahalanobis
// distance. `regularization` is added to the covariance's diagonal, so any point count is valid;
// with no points the mean is 0.
LinearMap FitWhitening(std::span<const std::vector<float>> points, size_t dimension_count,
                       double regularization);

}  // namespace anyview
