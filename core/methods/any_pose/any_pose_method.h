#pragma once

#include "core/methods/any_pose/any_pose_config.h"
#include "core/methods/method.h"
#include "core/ml/symmetric_classifier.h"

namespace anyview {

class AnyPoseMethod final : public Method {
 public:
  explicit AnyPoseMethod(const WholeShapeConfig& config, SymmetricClassifier classifier = {});

  const WholeShapeConfig& config() const { return config_; }

  absl::Status ValidateConfig() const override;
  size_t GetFeatureCount() const override { return cube::kFeatureCount; }
  std::unique_ptr<FeatureExtractor> CreateExtractor() const override;
  bool HasValidClassifier(size_t class_count) const override;
  Scores ComputeScores(std::span<const float> features) const override;
  void Serialize(v1::StoredModel& stored) const override;

 private:
  WholeShapeConfig config_;
  SymmetricClassifier classifier_;
};

}  // namespace anyview
