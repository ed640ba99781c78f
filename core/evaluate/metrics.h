#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace anyview {

struct ClassMetrics {
  std::string label;
  size_t object_count = 0;  // Objects whose true label this is.
  double precision = 0;
  double recall = 0;
  double f1 = 0;
};

// Counts pairs of true and predicted labels. A ratio whose denominator is 0 is reported as 0.
class ConfusionMatrix {
 public:
  // An empty `predicted_label` means that the object got no verdict, which is a false negative.
  void Add(const std::string& true_label, const std::string& predicted_label) {
    ++counts_[{true_label, predicted_label}];
  }

  size_t GetCount(const std::string& true_label, const std::string& predicted_label) const;
  size_t CountObjects() const;

  // Returns the metrics of every true or predicted label, sorted by label.
  std::vector<ClassMetrics> ComputeClassMetrics() const;

  double ComputeAccuracy() const;
  // The mean F1 score of the true labels, weighted by their object counts.
  double ComputeWeightedF1() const;
  // The unweighted mean F1 score of the true labels.
  double ComputeMacroF1() const;

 private:
  std::map<std::pair<std::string, std::string>, size_t> counts_;
};

struct Prediction {
  double confidence = 0;
  bool is_correct = false;
};

// Returns the mean absolute difference between confidence and accuracy, over 10 equal-mass bins.
double ComputeExpectedCalibrationError(std::vector<Prediction> predictions);

}  // namespace anyview
