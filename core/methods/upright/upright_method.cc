#include "core/methods/upright/upright_method.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/methods/common/serialization.h"
#include "core/methods/common/validation.h"
#include "core/methods/registry.h"
#include "core/methods/upright/upright_extractor.h"

namespace anyview {
namespace {

std::shared_ptr<const Method> DeserializeUpright(const v1::StoredModel& stored) {
  if (!stored.has_upright() || !stored.has_kernel()) return nullptr;
  const v1::StoredUpright& upright = stored.upright();
  UprightConfig config{.lattice_step = upright.step(), .cell_cap = upright.cell_cap()};
  if (upright.has_full_intensity()) config.full_intensity = upright.full_intensity();

  const v1::StoredKernelClassifier& kernel = stored.kernel();
  KernelClassifier classifier{
      DeserializeLinearMap(kernel.embedding()), DeserializeLinearMap(kernel.landmarks()),
      DeserializeLinearMap(kernel.votes()), DeserializeLinearMap(kernel.early_votes())};
  for (const v1::StoredLinearMap& whitening : kernel.spreads())
    classifier.class_whitenings.push_back(DeserializeLinearMap(whitening));
  return std::make_shared<UprightMethod>(config, std::move(classifier));
}

}  // namespace

constinit const MethodRegistration kUprightRegistration{kUprightMethodName, {}, DeserializeUpright};

UprightMethod::UprightMethod(const UprightConfig& config, KernelClassifier classifier)
    : Method(kUprightRegistration, {.lattice_step = config.lattice_step,
                                    .cell_cap = config.cell_cap,
                                    .needs_intensity = config.full_intensity.has_value()}),
      config_(config),
      classifier_(std::move(classifier)) {}

absl::Status UprightMethod::ValidateConfig() const {
  const float full_intensity = config_.full_intensity.value_or(1);
  if (!std::isfinite(full_intensity) || full_intensity <= 0)
    return InvalidArgumentError("full_intensity must be finite and positive, got {}",
                                full_intensity);
  RETURN_IF_ERROR(ValidateEdgeLength("the lattice step", config_.lattice_step));
  return ValidateCellCap(config_.cell_cap);
}

size_t UprightMethod::GetFeatureCount() const {
  // The count is the same for every input. Measuring it keeps the layout defined in one place.
  PointCloud line;
  for (size_t i = 1; i <= kMinCellCount; ++i)
    line.points.push_back({static_cast<double>(i) * config_.lattice_step, 0, 0});
  const std::unique_ptr<FeatureExtractor> extractor = CreateExtractor();
  PointStatistics statistics;
  extractor->AddPoints(line, statistics);
  return extractor->ExtractFeatures().values.size();
}

std::unique_ptr<FeatureExtractor> UprightMethod::CreateExtractor() const {
  return CreateUprightExtractor(config_);
}

bool UprightMethod::HasValidClassifier(size_t class_count) const {
  const KernelClassifier& kernel = classifier_;
  return HasCompatibleShapes(GetFeatureCount(),
                             {&kernel.embedding, &kernel.landmarks, &kernel.output_weights},
                             class_count) &&
         HasCompatibleShapes(kernel.output_weights.input_size(), {&kernel.early_output_weights},
                             class_count) &&
         kernel.class_whitenings.size() == class_count &&
         std::ranges::all_of(kernel.class_whitenings, [&](const LinearMap& whitening) {
           return whitening.input_size() == kernel.embedding.output_size();
         });
}

Scores UprightMethod::ComputeScores(std::span<const float> features) const {
  return classifier_.ComputeScores(features);
}

void UprightMethod::Serialize(v1::StoredModel& stored) const {
  v1::StoredUpright& upright = *stored.mutable_upright();
  upright.set_step(config_.lattice_step);
  upright.set_cell_cap(config_.cell_cap);
  if (config_.full_intensity) upright.set_full_intensity(*config_.full_intensity);

  v1::StoredKernelClassifier& kernel = *stored.mutable_kernel();
  SerializeLinearMap(classifier_.embedding, *kernel.mutable_embedding());
  SerializeLinearMap(classifier_.landmarks, *kernel.mutable_landmarks());
  SerializeLinearMap(classifier_.output_weights, *kernel.mutable_votes());
  SerializeLinearMap(classifier_.early_output_weights, *kernel.mutable_early_votes());
  for (const LinearMap& whitening : classifier_.class_whitenings)
    SerializeLinearMap(whitening, *kernel.add_spreads());
}

}  // namespace anyview
