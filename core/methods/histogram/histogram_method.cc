#include "core/methods/histogram/histogram_method.h"

#include <algorithm>
#include <utility>

#include "anyview/v1/model_file.pb.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/methods/common/validation.h"
#include "core/methods/histogram/histogram_extractor.h"
#include "core/methods/registry.h"

namespace anyview {
namespace {

void SerializeHistogram(const Histogram& histogram, v1::StoredHistogram& stored) {
  stored.mutable_shares()->Add(histogram.begin(), histogram.end());
}

Histogram DeserializeHistogram(const v1::StoredHistogram& stored) {
  return {stored.shares().begin(), stored.shares().end()};
}

TemplateClassifier DeserializeTemplates(const v1::StoredTemplates& stored) {
  TemplateClassifier classifier{stored.by_divergence() ? DecisionRule::kJensenShannon
                                                       : DecisionRule::kVote};
  for (const v1::StoredTemplate& entry : stored.templates()) {
    HistogramTemplate& class_template = classifier.templates.emplace_back(HistogramTemplate{
        DeserializeHistogram(entry.mean()), DeserializeHistogram(entry.deviation())});
    for (const v1::StoredHistogram& view : entry.probes())
      class_template.validation_views.push_back(DeserializeHistogram(view));
  }
  return classifier;
}

template <bool kIsRange>
std::shared_ptr<const Method> DeserializeHistogramMethod(const v1::StoredModel& stored) {
  const v1::StoredHistogramDescriptor& histogram = stored.histogram();
  if (!stored.has_histogram() || !stored.has_templates() ||
      !v1::StoredHistogramDescriptor::Feature_IsValid(histogram.feature()) ||
      (histogram.feature() == v1::StoredHistogramDescriptor::FEATURE_RANGE) != kIsRange) {
    return nullptr;
  }
  const HistogramConfig config{static_cast<HistogramConfig::Feature>(histogram.feature()),
                               histogram.step(),
                               histogram.cell_cap(),
                               {histogram.bins(), histogram.bin_width(), histogram.norm()},
                               {histogram.pixel(), histogram.range_resolution()}};
  return std::make_shared<HistogramMethod>(config, DeserializeTemplates(stored.templates()));
}

}  // namespace

constinit const MethodRegistration kSeparationRegistration{
    kSeparationMethodName, {}, DeserializeHistogramMethod<false>};
constinit const MethodRegistration kRangeRegistration{
    kRangeMethodName, {}, DeserializeHistogramMethod<true>};

HistogramMethod::HistogramMethod(const HistogramConfig& config, TemplateClassifier classifier)
    : Method(config.feature == HistogramConfig::Feature::kRange ? kRangeRegistration
                                                                : kSeparationRegistration,
             {.lattice_step = config.lattice_step,
              .cell_cap = config.cell_cap,
              .needs_pose = !config.is_incremental()}),
      config_(config),
      classifier_(std::move(classifier)) {}

absl::Status HistogramMethod::ValidateConfig() const {
  const DistanceBins& bins = config_.bins;
  if (!IsValid(bins)) {
    return InvalidArgumentError(
        "expected 1 to {} bins that span at most {} lattice steps, and a norm from 1 to {}; got {} "
        "bins of {} steps and norm {}",
        kMaxBins, kMaxBinnedDistance, kMaxNorm, bins.count, bins.width, bins.norm);
  }
  RETURN_IF_ERROR(ValidateEdgeLength("the pixel size", config_.voxel.pixel));
  RETURN_IF_ERROR(ValidateEdgeLength("the range resolution", config_.voxel.range));
  RETURN_IF_ERROR(ValidateEdgeLength("the lattice step", config_.lattice_step));
  return ValidateCellCap(config_.cell_cap);
}

std::unique_ptr<FeatureExtractor> HistogramMethod::CreateExtractor() const {
  return CreateHistogramExtractor(config_);
}

bool HistogramMethod::HasValidClassifier(size_t class_count) const {
  const auto is_valid = [&](const Histogram& histogram) {
    return histogram.size() == GetFeatureCount() &&
           std::ranges::all_of(histogram,
                               [](float fraction) { return fraction >= 0 && fraction <= 1.001F; });
  };
  return classifier_.templates.size() == class_count &&
         std::ranges::all_of(classifier_.templates, [&](const HistogramTemplate& class_template) {
           return is_valid(class_template.mean) && is_valid(class_template.standard_deviation) &&
                  std::ranges::all_of(class_template.validation_views, is_valid);
         });
}

Scores HistogramMethod::ComputeScores(std::span<const float> features) const {
  return classifier_.ComputeScores(features);
}

void HistogramMethod::Serialize(v1::StoredModel& stored) const {
  v1::StoredHistogramDescriptor& histogram = *stored.mutable_histogram();
  histogram.set_feature(static_cast<v1::StoredHistogramDescriptor::Feature>(config_.feature));
  histogram.set_step(config_.lattice_step);
  histogram.set_cell_cap(config_.cell_cap);
  histogram.set_bins(config_.bins.count);
  histogram.set_bin_width(config_.bins.width);
  histogram.set_norm(config_.bins.norm);
  histogram.set_pixel(config_.voxel.pixel);
  histogram.set_range_resolution(config_.voxel.range);

  v1::StoredTemplates& templates = *stored.mutable_templates();
  templates.set_by_divergence(classifier_.decision == DecisionRule::kJensenShannon);
  for (const HistogramTemplate& class_template : classifier_.templates) {
    v1::StoredTemplate& entry = *templates.add_templates();
    SerializeHistogram(class_template.mean, *entry.mutable_mean());
    SerializeHistogram(class_template.standard_deviation, *entry.mutable_deviation());
    for (const Histogram& view : class_template.validation_views)
      SerializeHistogram(view, *entry.add_probes());
  }
}

}  // namespace anyview
