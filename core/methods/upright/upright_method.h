#pragma once

#include "core/methods/method.h"
#include "core/methods/upright/upright_config.h"
#include "core/ml/kernel_classifier.h"

namespace anyview {

class UprightMethod final : public Method {
 public:
  explicit UprightMethod(const UprightConfig& config, KernelClassifier classifier = {});

  const UprightConfig& config() const { return config_; }

  absl::Status ValidateConfig() const override;
  size_t GetFeatureCount() const override;
  std::unique_ptr<FeatureExtractor> CreateExtractor() const override;
  bool HasValidClassifier(size_t class_count) const override;
  Scores ComputeScores(std::span<const float> features) const override;
  void Serialize(v1::StoredModel& stored) const override;
  bool supports_early_stopping() const override { return true; }

 private:
  UprightConfig config_;
  KernelClassifier classifier_;
};

}  // namespace anyview
