#include "core/evaluate/study.h"

#include <algorithm>
#include <set>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/evaluate/study_trials.h"
#include "core/methods/histogram/histogram_method.h"
#include "core/recognize/session.h"
#include "core/simulate/surface.h"
#include "core/train/train.h"

namespace anyview {
namespace {

constexpr size_t kSubsampleCount = 100;

// Extracts the feature histogram that a trained model computes from a view.
class HistogramExtractor {
 public:
  explicit HistogramExtractor(Model model)
      : model_(std::make_shared<const Model>(std::move(model))) {}

  // Returns zeros if the view has too few points.
  Histogram operator()(const PointCloud& view) const {
    absl::StatusOr<FeatureVector> features = ExtractFeatures(model_, view);
    return features.ok() ? std::move(features->values)
                         : Histogram(model_->method->GetFeatureCount());
  }
  const HistogramConfig& config() const {
    return dynamic_cast<const HistogramMethod&>(*model_->method).config();
  }

 private:
  std::shared_ptr<const Model> model_;
};

void ComputeTemplatesAndComparisons(FeatureStudy& feature) {
  for (const auto& views : feature.views) feature.templates.push_back(MakeTemplate(views));
  for (size_t a = 0; a < feature.views.size(); ++a) {
    for (size_t b = a; b < feature.views.size(); ++b) {
      FeatureStudy::Comparison& comparison =
          feature.comparisons.emplace_back(FeatureStudy::Comparison{a, b});
      for (const Histogram& p : feature.views[a]) {
        auto& row = comparison.divergences.emplace_back();
        for (const Histogram& q : feature.views[b])
          comparison.mean += row.emplace_back(ComputeJensenShannonDivergence(p, q));
      }
      comparison.mean /= static_cast<double>(
          kTemplateViewCount * (a == b ? kTemplateViewCount - 1 : kTemplateViewCount));
      if (a != b)
        comparison.signal_to_noise =
            ComputeSignalToNoise(feature.templates[a], feature.templates[b]);
    }
  }
}

void AnalyzeObject(const Mesh& mesh, size_t index, const HistogramExtractor& extract_separations,
                   const HistogramExtractor& extract_ranges, Study& study) {
  ObjectStudy& object = study.objects[index];
  const ScanOptions baseline_scan = study.options.sensor.ResolveWithDefaults();
  const ScanOptions noise_free_scan =
      MakeStudyTrainOptions(study.options, study.options.sensor, kSeparationMethodName)
          .sensor.ResolveWithDefaults();
  Random random(study.options.seed);
  for (size_t view = 0; view < kTemplateViewCount; ++view) {
    const PointCloud scan = ScanMesh(mesh, GetTemplateAzimuth(view), noise_free_scan, random);
    object.mean_point_count += static_cast<double>(scan.size()) / kTemplateViewCount;
    study.separation.views[index].push_back(extract_separations(scan));
    study.range.views[index].push_back(extract_ranges(scan));
  }
  for (size_t trial = 0; trial < study.options.trials; ++trial) {
    object.test_views.push_back(
        extract_separations(ScanMesh(mesh, random.SampleUniform(0, 180), baseline_scan, random)));
  }
  const PointCloud dense = ScanMesh(mesh, ObjectStudy::kSubsampledAzimuth, noise_free_scan, random);
  object.dense = extract_separations(dense);
  std::vector<Histogram> subsampled(kSubsampleCount);
  for (Histogram& histogram : subsampled)
    histogram =
        extract_separations(SubsamplePoints(dense, ObjectStudy::kSubsampledPointCount, random));
  object.subsampled = MakeTemplate(subsampled);

  const double pixel =
      std::max(extract_separations.config().voxel.pixel, Length(object.dimensions) / 200);
  for (const double azimuth : ObjectStudy::kAzimuths) {
    object.images.push_back(
        RenderRangeImage(mesh, ComputeSensorPose(mesh, noise_free_scan.sensor, azimuth), pixel));
  }
}

}  // namespace

const FeatureStudy::Comparison& FeatureStudy::GetComparison(size_t a, size_t b) const {
  return *std::ranges::find_if(comparisons, [&](const Comparison& c) {
    return c.a == std::min(a, b) && c.b == std::max(a, b);
  });
}

absl::StatusOr<Study> RunStudy(std::span<const Example> objects, const StudyOptions& options,
                               const Execution& execution) {
  if (objects.size() < 2)
    return InvalidArgumentError("a study needs at least 2 objects, got {}", objects.size());
  RETURN_IF_ERROR(Validate(options.sensor));
  Study study{.options = options};
  std::vector<Mesh> meshes;
  std::vector<Example> surfaces;
  std::set<std::string> labels;
  for (const Example& object : objects) {
    if (!labels.insert(object.label).second)
      return InvalidArgumentError("two objects have the label '{}': rename one of the files",
                                  object.label);
    absl::StatusOr<Mesh> surface = BuildSurfaceMesh(object.shape);
    if (!surface.ok()) return AnnotateStatus(object.name, surface.status());
    const Mesh& mesh = meshes.emplace_back(*std::move(surface));
    surfaces.push_back({object.name, object.label, {{.points = mesh.vertices}, mesh.triangles}});
    study.objects.push_back(
        {.name = object.label, .dimensions = MeasureDimensions(mesh.vertices, 0)});
  }
  std::vector<const Example*> examples(surfaces.size());
  std::ranges::transform(surfaces, examples.begin(),
                         [](const Example& example) { return &example; });

  std::vector<HistogramExtractor> extractors;
  for (const auto& [method, feature] :
       {std::pair{kSeparationMethodName, &study.separation}, {kRangeMethodName, &study.range}}) {
    ASSIGN_OR_RETURN(
        Model model,
        Train(examples, MakeStudyTrainOptions(options, options.sensor, method), execution));
    feature->bin_width = extractors.emplace_back(std::move(model)).config().bin_width();
    feature->views.resize(objects.size());
  }
  execution.ForEach("viewing", meshes.size(), [&](size_t i) {
    AnalyzeObject(meshes[i], i, extractors[0], extractors[1], study);
  });
  ComputeTemplatesAndComparisons(study.separation);
  ComputeTemplatesAndComparisons(study.range);
  RETURN_IF_ERROR(RunTrials(examples, meshes, execution, study));
  return study;
}

}  // namespace anyview
