#include "core/ml/fit/reduced_fit.h"

#include "core/ml/fit/mlp_fit.h"
#include "core/ml/fit/pca.h"
#include "core/ml/fit/svm_fit.h"

namespace anyview {

ReducedClassifier FitReducedClassifier(std::span<const Sample* const> samples, size_t class_count,
                                       const ReducedOptions& options, uint64_t seed,
                                       const Execution& execution) {
  Random random(seed);
  const std::vector<size_t> order = random.SamplePermutation(samples.size());
  LabeledPoints training_set{.points = RowMatrix(samples.size(), samples.front()->features.size()),
                             .class_count = class_count};
  for (Eigen::Index i = 0; i < training_set.points.rows(); ++i) {
    training_set.points.row(i) = AsRowVector(samples[order[i]]->features);
    training_set.labels.push_back(samples[order[i]]->label);
  }

  ReducedClassifier classifier;
  if (options.component_count > 0) {
    const Eigen::RowVectorXf mean = ComputeMeanRow(training_set.points);
    training_set.points.rowwise() -= mean;
    const double variance = ComputeSumOfSquares(training_set.points);
    const Eigen::MatrixXf axes = ComputePrincipalAxes(
        training_set.points, static_cast<Eigen::Index>(options.component_count), random);
    classifier.pca = MakeLinearMap(axes, -mean * axes);
    training_set.points = MultiplyMatrices(training_set.points, axes);
    if (variance > 0)
      classifier.explained_variance =
          static_cast<float>(ComputeSumOfSquares(training_set.points) / variance);
  }
  if (options.head == ReducedOptions::Head::kSvm) {
    classifier.head = FitSvm(training_set, options.cost, execution);
  } else {
    classifier.head = FitMlp(std::move(training_set), options.hidden_size, random);
  }
  return classifier;
}

}  // namespace anyview
