#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "core/base/parallel.h"
#include "core/kernels/linear_map.h"

namespace anyview {

// The normal equations of Nyström kernel ridge regression onto one-hot class targets. Only sums are
// stored, so memory is independent of the sample count.
class NormalEquations {
 public:
  // Returns the kernel values between item i and all landmarks. Called concurrently.
  using SimilarityFunction = std::function<std::vector<float>(size_t)>;

  NormalEquations(size_t landmark_count, size_t class_count,
                  const SimilarityFunction& landmark_similarities, Execution execution);

  // If `class_weights` is empty, each sample has weight 1.
  void AddSamples(std::span<const size_t> labels, const SimilarityFunction& sample_similarities,
                  std::span<const double> class_weights = {});

  // Sets the out-of-distribution samples. Near them, all class scores decrease equally, so no
  // ranking changes.
  void SetClutter(size_t count, const SimilarityFunction& clutter_similarities);

  // Multiplies the weight of all samples added so far by `factor`.
  void ScaleSampleWeights(double factor);

  LinearMap Solve(double ridge) const;

 private:
  Execution execution_;
  Eigen::MatrixXd penalty_;
  Eigen::MatrixXd gram_;  // Only the lower triangle is valid.
  Eigen::MatrixXd targets_;
  Eigen::MatrixXd clutter_;  // One sample per column.
};

}  // namespace anyview
