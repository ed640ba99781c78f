#include "core/methods/vhog/vhog_method.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/stage_timer.h"
#include "core/base/status_macros.h"
#include "core/methods/common/pose_normalization.h"
#include "core/methods/common/serialization.h"
#include "core/methods/common/validation.h"
#include "core/methods/common/whole_shape_extractor.h"
#include "core/methods/registry.h"

namespace anyview {
namespace {

std::vector<float> ComputeUnitShapeVhog(std::vector<Vec3> points, const VhogConfig& config) {
  if (!config.shape.aligned) {
    const Frame frame = ComputePrincipalFrame(points);
    for (Vec3& p : points) p = TransformToFrame(frame, p);
  }
  StageTimer::EndStage("pose");
  const VoxelGrid grid = VoxelGrid::FromPoints(points, config.layout.grid_size);
  StageTimer::EndStage("voxels");
  return ComputeVhogFeatures(grid, config.layout);
}

std::shared_ptr<const Method> DeserializeVhog(const v1::StoredModel& stored) {
  if (!stored.has_vhog() || !stored.has_reduced()) return nullptr;
  const v1::StoredVhog& vhog = stored.vhog();
  const VhogConfig config{DeserializeWholeShapeConfig(vhog.shape()),
                          {vhog.grid(), vhog.cell(), vhog.block(), vhog.step(), vhog.polar_bins(),
                           vhog.azimuth_bins()}};

  const v1::StoredReducedClassifier& reduced = stored.reduced();
  ReducedClassifier classifier{.explained_variance = reduced.explained_variance()};
  if (reduced.has_pca()) classifier.pca = DeserializeLinearMap(reduced.pca());
  LinearMap first = DeserializeLinearMap(reduced.first());
  LinearMap second = DeserializeLinearMap(reduced.second());
  if (reduced.has_gamma()) {
    classifier.head = Svm{reduced.gamma(), std::move(first), std::move(second),
                          static_cast<size_t>(stored.classes_size())};
  } else {
    classifier.head = Mlp{std::move(first), std::move(second)};
  }
  return std::make_shared<VhogMethod>(config, std::move(classifier));
}

}  // namespace

constinit const MethodRegistration kVhogRegistration{kVhogMethodName, kWholeShapeTraits,
                                                     DeserializeVhog};

VhogMethod::VhogMethod(const VhogConfig& config, ReducedClassifier classifier)
    : Method(kVhogRegistration, {.cell_cap = config.shape.point_cap}),
      config_(config),
      classifier_(std::move(classifier)) {}

absl::Status VhogMethod::ValidateConfig() const {
  RETURN_IF_ERROR(Validate(config_.layout));
  return ValidateCellCap(config_.shape.point_cap);
}

std::unique_ptr<FeatureExtractor> VhogMethod::CreateExtractor() const {
  return CreateWholeShapeExtractor(config_.shape.point_cap,
                                   [config = config_](std::vector<Vec3> points) {
                                     return ComputeUnitShapeVhog(std::move(points), config);
                                   });
}

bool VhogMethod::HasValidClassifier(size_t class_count) const {
  const std::optional<LinearMap>& pca = classifier_.pca;
  if (pca && pca->input_size() != GetFeatureCount()) return false;
  const size_t input_size = pca ? pca->output_size() : GetFeatureCount();
  if (const auto* svm = std::get_if<Svm>(&classifier_.head)) {
    const size_t pair_count = std::max<size_t>(1, class_count * (class_count - 1) / 2);
    return svm->gamma > 0 && std::isfinite(svm->gamma) && svm->class_count == class_count &&
           HasCompatibleShapes(input_size, {&svm->support_vectors, &svm->decision_functions},
                               pair_count);
  }
  const auto& mlp = std::get<Mlp>(classifier_.head);
  return HasCompatibleShapes(input_size, {&mlp.hidden_layer, &mlp.output_layer}, class_count);
}

Scores VhogMethod::ComputeScores(std::span<const float> features) const {
  return classifier_.ComputeScores(features);
}

void VhogMethod::Serialize(v1::StoredModel& stored) const {
  v1::StoredVhog& vhog = *stored.mutable_vhog();
  SerializeWholeShapeConfig(config_.shape, *vhog.mutable_shape());
  vhog.set_grid(config_.layout.grid_size);
  vhog.set_cell(config_.layout.cell_size);
  vhog.set_block(config_.layout.block_size);
  vhog.set_step(config_.layout.block_stride);
  vhog.set_polar_bins(config_.layout.polar_bins);
  vhog.set_azimuth_bins(config_.layout.azimuth_bins);

  v1::StoredReducedClassifier& reduced = *stored.mutable_reduced();
  if (classifier_.pca) SerializeLinearMap(*classifier_.pca, *reduced.mutable_pca());
  reduced.set_explained_variance(classifier_.explained_variance);
  if (const auto* svm = std::get_if<Svm>(&classifier_.head)) {
    SerializeLinearMap(svm->support_vectors, *reduced.mutable_first());
    SerializeLinearMap(svm->decision_functions, *reduced.mutable_second());
    reduced.set_gamma(svm->gamma);
  } else {
    const auto& mlp = std::get<Mlp>(classifier_.head);
    SerializeLinearMap(mlp.hidden_layer, *reduced.mutable_first());
    SerializeLinearMap(mlp.output_layer, *reduced.mutable_second());
  }
}

}  // namespace anyview
