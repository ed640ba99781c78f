#pragma once

#include "core/methods/method.h"
#include "core/methods/vhog/vhog_config.h"
#include "core/ml/reduced_classifier.h"

namespace anyview {

class VhogMethod final : public Method {
 public:
  explicit VhogMethod(const VhogConfig& config, ReducedClassifier classifier = {});

  const VhogConfig& config() const { return config_; }

  absl::Status ValidateConfig() const override;
  size_t GetFeatureCount() const override { return config_.layout.GetFeatureCount(); }
  std::unique_ptr<FeatureExtractor> CreateExtractor() const override;
  bool HasValidClassifier(size_t class_count) const override;
  Scores ComputeScores(std::span<const float> features) const override;
  void Serialize(v1::StoredModel& stored) const override;
  std::optional<float> explained_variance() const override {
    return classifier_.explained_variance;
  }

 private:
  VhogConfig config_;
  ReducedClassifier classifier_;
};

}  // namespace anyview
