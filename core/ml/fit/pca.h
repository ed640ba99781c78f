#pragma once

#include "core/base/random.h"
#include "core/ml/fit/matrix.h"

namespace anyview {

// Returns an orthonormal basis of the column space, by Householder QR. Requires cols() <= rows().
Eigen::MatrixXf Orthonormalize(const Eigen::MatrixXf& columns);

// Returns `count` orthonormal columns that approximately span the top principal subspace of the
// centered `samples`, by randomized subspace iteration. `count` must not exceed samples.cols().
Eigen::MatrixXf ComputePrincipalSubspace(const RowMatrix& samples, Eigen::Index count,
                                         Random& random);

// Returns the top `count` principal axes of the centered `samples` as columns, by decreasing
// variance, using randomized SVD. Returns fewer if there are fewer samples or features.
Eigen::MatrixXf ComputePrincipalAxes(const RowMatrix& samples, Eigen::Index count, Random& random);

}  // namespace anyview
