#pragma once

#include "core/methods/histogram/histogram_config.h"
#include "core/methods/method.h"

namespace anyview {

// `range` if config.feature is kRange, and otherwise `separation`.
class HistogramMethod final : public Method {
 public:
  explicit HistogramMethod(const HistogramConfig& config, TemplateClassifier classifier = {});

  const HistogramConfig& config() const { return config_; }
  const TemplateClassifier& classifier() const { return classifier_; }

  absl::Status ValidateConfig() const override;
  size_t GetFeatureCount() const override { return config_.bins.count; }
  std::unique_ptr<FeatureExtractor> CreateExtractor() const override;
  bool HasValidClassifier(size_t class_count) const override;
  Scores ComputeScores(std::span<const float> features) const override;
  void Serialize(v1::StoredModel& stored) const override;

 private:
  HistogramConfig config_;
  TemplateClassifier classifier_;
};

}  // namespace anyview
