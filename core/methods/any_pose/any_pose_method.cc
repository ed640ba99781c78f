#include "core/methods/any_pose/any_pose_method.h"

#include <algorithm>
#include <utility>

#include "core/methods/any_pose/any_pose_features.h"
#include "core/methods/common/serialization.h"
#include "core/methods/common/validation.h"
#include "core/methods/common/whole_shape_extractor.h"
#include "core/methods/registry.h"

namespace anyview {
namespace {

std::shared_ptr<const Method> DeserializeAnyPose(const v1::StoredModel& stored) {
  if (!stored.has_any_pose() || !stored.has_symmetric()) return nullptr;
  const WholeShapeConfig config = DeserializeWholeShapeConfig(stored.any_pose());
  const v1::StoredSymmetricClassifier& symmetric = stored.symmetric();
  SymmetricClassifier classifier{
      .aligned = config.aligned,
      .landmark_scales = {symmetric.landmark_scales().begin(), symmetric.landmark_scales().end()},
      .output_weights = DeserializeLinearMap(symmetric.votes())};
  // With a wrong count the maps stay empty, which HasValidClassifier rejects.
  const auto deserialize_maps = [](const auto& stored_maps, auto& maps) {
    if (std::ssize(maps) == stored_maps.size())
      std::ranges::transform(stored_maps, maps.begin(), DeserializeLinearMap);
  };
  deserialize_maps(symmetric.embeddings(), classifier.embeddings);
  deserialize_maps(symmetric.landmarks(), classifier.landmarks);
  return std::make_shared<AnyPoseMethod>(config, std::move(classifier));
}

}  // namespace

constinit const MethodRegistration kAnyPoseRegistration{kAnyPoseMethodName, kWholeShapeTraits,
                                                        DeserializeAnyPose};

AnyPoseMethod::AnyPoseMethod(const WholeShapeConfig& config, SymmetricClassifier classifier)
    : Method(kAnyPoseRegistration, {.cell_cap = config.point_cap}),
      config_(config),
      classifier_(std::move(classifier)) {}

absl::Status AnyPoseMethod::ValidateConfig() const { return ValidateCellCap(config_.point_cap); }

std::unique_ptr<FeatureExtractor> AnyPoseMethod::CreateExtractor() const {
  return CreateWholeShapeExtractor(config_.point_cap,
                                   [aligned = config_.aligned](const std::vector<Vec3>& points) {
                                     return ComputeAnyPoseFeatures(points, aligned);
                                   });
}

bool AnyPoseMethod::HasValidClassifier(size_t class_count) const {
  for (size_t parity = 0; parity < cube::kParityCount; ++parity) {
    if (!HasCompatibleShapes(GetFeatureCount() / cube::kParityCount,
                             {&classifier_.embeddings[parity], &classifier_.landmarks[parity],
                              &classifier_.output_weights},
                             class_count))
      return false;
  }
  return classifier_.landmark_scales.size() == classifier_.output_weights.input_size() &&
         AreAllFinite(classifier_.landmark_scales);
}

Scores AnyPoseMethod::ComputeScores(std::span<const float> features) const {
  return classifier_.ComputeScores(features);
}

void AnyPoseMethod::Serialize(v1::StoredModel& stored) const {
  SerializeWholeShapeConfig(config_, *stored.mutable_any_pose());
  v1::StoredSymmetricClassifier& symmetric = *stored.mutable_symmetric();
  for (const LinearMap& map : classifier_.embeddings)
    SerializeLinearMap(map, *symmetric.add_embeddings());
  for (const LinearMap& map : classifier_.landmarks)
    SerializeLinearMap(map, *symmetric.add_landmarks());
  symmetric.mutable_landmark_scales()->Add(classifier_.landmark_scales.begin(),
                                           classifier_.landmark_scales.end());
  SerializeLinearMap(classifier_.output_weights, *symmetric.mutable_votes());
}

}  // namespace anyview
