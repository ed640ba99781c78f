#include "core/evaluate/metrics.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace anyview {
namespace {

double DivideOrZero(double numerator, size_t denominator) {
  return denominator == 0 ? 0 : numerator / static_cast<double>(denominator);
}

}  // namespace

size_t ConfusionMatrix::GetCount(const std::string& true_label,
                                 const std::string& predicted_label) const {
  const auto it = counts_.find({true_label, predicted_label});
  return it == counts_.end() ? 0 : it->second;
}

size_t ConfusionMatrix::CountObjects() const {
  size_t total = 0;
  for (const auto& [labels, count] : counts_) total += count;
  return total;
}

std::vector<ClassMetrics> ConfusionMatrix::ComputeClassMetrics() const {
  struct Marginals {
    size_t true_count = 0;
    size_t predicted_count = 0;
  };
  std::map<std::string, Marginals> marginals;
  for (const auto& [labels, count] : counts_) {
    marginals[labels.first].true_count += count;
    if (!labels.second.empty()) marginals[labels.second].predicted_count += count;
  }
  std::vector<ClassMetrics> classes;
  for (const auto& [label, sums] : marginals) {
    const auto true_positives = static_cast<double>(GetCount(label, label));
    classes.push_back(
        {.label = label,
         .object_count = sums.true_count,
         .precision = DivideOrZero(true_positives, sums.predicted_count),
         .recall = DivideOrZero(true_positives, sums.true_count),
         .f1 = DivideOrZero(2 * true_positives, sums.true_count + sums.predicted_count)});
  }
  return classes;
}

double ConfusionMatrix::ComputeAccuracy() const {
  size_t correct_count = 0;
  for (const auto& [labels, count] : counts_)
    correct_count += labels.first == labels.second ? count : 0;
  return DivideOrZero(static_cast<double>(correct_count), CountObjects());
}

double ConfusionMatrix::ComputeWeightedF1() const {
  double sum = 0;
  for (const ClassMetrics& metrics : ComputeClassMetrics())
    sum += metrics.f1 * static_cast<double>(metrics.object_count);
  return DivideOrZero(sum, CountObjects());
}

double ConfusionMatrix::ComputeMacroF1() const {
  double sum = 0;
  size_t true_label_count = 0;
  for (const ClassMetrics& metrics : ComputeClassMetrics()) {
    sum += metrics.f1;
    true_label_count += metrics.object_count > 0 ? 1 : 0;
  }
  return DivideOrZero(sum, true_label_count);
}

double ComputeExpectedCalibrationError(std::vector<Prediction> predictions) {
  constexpr size_t kBinCount = 10;
  std::ranges::stable_sort(predictions, {}, &Prediction::confidence);
  std::array<double, kBinCount> residuals{};
  for (size_t i = 0; i < predictions.size(); ++i) {
    residuals[i * kBinCount / predictions.size()] +=
        predictions[i].confidence - (predictions[i].is_correct ? 1 : 0);
  }
  double sum = 0;
  for (const double residual : residuals) sum += std::abs(residual);
  return DivideOrZero(sum, predictions.size());
}

}  // namespace anyview
